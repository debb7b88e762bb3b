find_package(LibArchive REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(pugixml REQUIRED GLOBAL)
find_package(simdjson REQUIRED GLOBAL)
find_package(tomlplusplus REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)

gridwright_module(formats USES model
  LIBRARIES ICU::uc LibArchive::LibArchive nlohmann_json::nlohmann_json pugixml::pugixml simdjson::simdjson
    tomlplusplus::tomlplusplus ZLIB::ZLIB)
