# Every target first installs the Debian packages that it lacks, unless a conda environment is active.

.PHONY: all demo test sanitize lint format bench clean
.NOTPARALLEL:

CMAKE_FLAGS ?=
PROGRAM = build/release/bin/gridwright

all:
	@scripts/install-packages build
	@cmake --preset release --log-level=WARNING $(CMAKE_FLAGS) > /dev/null
	@cmake --build --preset release --target programs

demo: all
	$(PROGRAM) simulate examples/cluster.swf --policy easy --by size

test:
	@scripts/install-packages build test
	@cmake --preset release --log-level=WARNING -DGRIDWRIGHT_TESTS=ON $(CMAKE_FLAGS) > /dev/null
	@cmake --build --preset release
	@ctest --preset release --parallel $$(getconf _NPROCESSORS_ONLN)

sanitize:
	@scripts/install-packages build test
	@cmake --preset sanitize --log-level=WARNING -DGRIDWRIGHT_TESTS=ON $(CMAKE_FLAGS) > /dev/null
	@cmake --build --preset sanitize --target unit_tests
	@ctest --preset sanitize --parallel $$(getconf _NPROCESSORS_ONLN)

lint:
	@scripts/install-packages build test lint
	@cmake --preset release --log-level=WARNING -DGRIDWRIGHT_TESTS=ON $(CMAKE_FLAGS) > /dev/null
	@scripts/lint

format:
	@scripts/install-packages lint
	@scripts/lint --format

bench: all
	@scripts/install-packages bench
	@python3 -m bench $(SUITES)

clean:
	rm -rf build
