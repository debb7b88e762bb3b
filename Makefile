# Every target first installs the Debian packages that it lacks, unless a conda environment is active.

.PHONY: all demo installs test sanitize races races-unit fuzz lint format bench clean
.NOTPARALLEL:

CMAKE_FLAGS ?=
FUZZ_LIMIT ?= -runs=2000
PROGRAM = build/release/bin/gridwright

all:
	@scripts/install-packages build
	@cmake --preset release --log-level=WARNING $(CMAKE_FLAGS) > /dev/null
	@cmake --build --preset release --target programs

demo: all
	$(PROGRAM) simulate examples/slurm/site.toml --set config.PriorityWeightFairshare=20000

test:
	@scripts/install-packages build test
	@cmake --preset release --log-level=WARNING -DGRIDWRIGHT_TESTS=ON $(CMAKE_FLAGS) > /dev/null
	@cmake --build --preset release
	@ctest --preset release --parallel $$(getconf _NPROCESSORS_ONLN)

installs: all
	@scripts/install-packages installs
	@CMAKE_FLAGS="$(CMAKE_FLAGS)" scripts/check-installs $(WAYS)

sanitize:
	@scripts/install-packages build test
	@cmake --preset sanitize --log-level=WARNING -DGRIDWRIGHT_TESTS=ON $(CMAKE_FLAGS) > /dev/null
	@cmake --build --preset sanitize --target unit_tests
	@ctest --preset sanitize --parallel $$(getconf _NPROCESSORS_ONLN)

races-unit:
	@scripts/install-packages build test
	@cmake --preset threads --log-level=WARNING -DGRIDWRIGHT_TESTS=ON $(CMAKE_FLAGS) > /dev/null
	@cmake --build --preset threads --target search_tests engine_tests formats_tests
	@ctest --preset threads --parallel $$(getconf _NPROCESSORS_ONLN) --tests-regex '^(search|engine|formats)$$'

races: races-unit
	@cmake --build --preset threads --target gridwright
	@ctest --preset threads --tests-regex '^races$$'

fuzz:
	@scripts/install-packages build fuzz
	@cmake --preset fuzz --log-level=WARNING -DGRIDWRIGHT_FUZZ_LIMIT=$(FUZZ_LIMIT) > /dev/null
	@cmake --build --preset fuzz
	@ctest --preset fuzz --parallel $$(getconf _NPROCESSORS_ONLN)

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
