# Every target installs what it lacks on Debian or Ubuntu. Pass options to CMake with CMAKE_OPTIONS=-D...
PYTHON := .venv/bin/python
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60
# The C++ suites that `make sanitize` builds and runs.
SUITES ?= $(patsubst tests/%/CMakeLists.txt,%,$(filter-out tests/package/%,$(wildcard tests/*/CMakeLists.txt)))

.PHONY: program demo test lint format bench board scale sanitize fuzz wheel deb install clean configure configure-python
.NOTPARALLEL:

program: configure
	cmake --build build -j $(JOBS) --target eofcast_cli

demo: program
	build/eofcast demo

test: configure-python
	tools/install-packages browser
	cmake --build build -j $(JOBS)
	ctest --preset release -j $(JOBS)
	$(PYTHON) -m pytest

lint: configure-python
	tools/install-packages lint
	git ls-files -z '*.cpp' '*.hpp' | xargs -0 clang-format --dry-run --Werror
	for script in $$(git ls-files '*.js'); do node --check $$script || exit 1; done
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy
	$(PYTHON) tools/tidy.py build

format: .venv/test.installed
	tools/install-packages lint
	git ls-files -z '*.cpp' '*.hpp' | xargs -0 clang-format -i
	$(PYTHON) -m ruff format

bench: configure .venv/bench.installed
	tools/install-packages profile
	cmake --build build -j $(JOBS) --target eofcast_cli $(patsubst bench/%.cpp,bench_%,$(wildcard bench/*.cpp))
	$(PYTHON) bench/training_step.py build
	$(PYTHON) bench/pod.py build
	$(PYTHON) bench/whole_run.py build

board: program .venv/test.installed
	$(PYTHON) bench/board.py build
	$(PYTHON) bench/simulations.py build

scale: program .venv/test.installed
	$(PYTHON) bench/scale.py build

sanitize:
	tools/install-packages build
	cmake --preset sanitize $(CMAKE_OPTIONS)
	cmake --build --preset sanitize -j $(JOBS) --target $(SUITES:%=test_%)
	ctest --preset sanitize -j $(JOBS) -L '^($(subst $() ,|,$(SUITES)))$$' $(CTEST_OPTIONS)

fuzz:
	tools/install-packages build fuzz
	cmake --preset fuzz $(CMAKE_OPTIONS)
	cmake --build build-fuzz -j $(JOBS) --target fuzz/all
	cd build-fuzz/fuzz && for program in fuzz_*; do \
	  mkdir -p corpus/$$program && ./$$program -max_total_time=$(FUZZ_SECONDS) corpus/$$program || exit 1; \
	done

wheel: .venv/wheel.installed
	tools/install-packages build
	rm -rf build-wheel
	$(PYTHON) -m pip wheel . --no-deps --wheel-dir build-wheel --config-settings=cmake.define.EOFCAST_BUNDLE=ON
	PATH="$(CURDIR)/.venv/bin:$$PATH" auditwheel repair --wheel-dir build-wheel/repaired build-wheel/*.whl
	$(PYTHON) tools/wheel_licences.py build-wheel/repaired/*.whl dist

deb: program
	tools/install-packages deb
	cpack --config build/CPackConfig.cmake -B dist

install: program
	cmake --install build

clean:
	rm -rf build build-* dist

configure:
	tools/install-packages build
	cmake --preset release $(CMAKE_OPTIONS)

configure-python: .venv/test.installed
	tools/install-packages build
	cmake --preset python $(CMAKE_OPTIONS)

.venv/%.installed: tools/requirements-%.txt
	tools/install-packages python
	test -x $(PYTHON) || python3 -m venv .venv
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r $<
	touch $@
