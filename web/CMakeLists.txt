find_program(NPM npm REQUIRED)

set(modules ${CMAKE_CURRENT_BINARY_DIR}/node_modules)
set(manifests package.json package-lock.json .npmrc)
list(TRANSFORM manifests PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
add_custom_command(OUTPUT ${modules}/.package-lock.json
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
  COMMAND ${NPM} ci --omit=dev --prefer-offline --loglevel=error
  DEPENDS ${manifests}
  COMMENT "Installing with npm into the build folder: ECharts, esbuild")

# A folder of src/ that has a main.ts is a page, and becomes NAME.js and NAME.css.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/src src/*/main.ts)
list(TRANSFORM pages REPLACE "/main\\.ts$" "")
list(TRANSFORM pages REPLACE ".+" "\\0=${CMAKE_CURRENT_SOURCE_DIR}/src/\\0/main.ts" OUTPUT_VARIABLE entries)
list(TRANSFORM pages REPLACE ".+" "\\0.js;\\0.css" OUTPUT_VARIABLE bundles)
add_custom_command(OUTPUT ${bundles}
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${modules} ${modules}/.bin/esbuild ${entries} --outdir=. --bundle --minify
          --target=es2022 --log-level=warning
          "--banner:js=/* Holds Apache ECharts (Apache-2.0, The Apache Software Foundation) and ZRender (BSD-3-Clause, Baidu Inc.). */"
  DEPENDS ${sources} ${modules}/.package-lock.json
  COMMENT "Bundling the pages"
  VERBATIM)
add_custom_target(web_bundles DEPENDS ${bundles})
