# Every target installs what it lacks on Debian or Ubuntu, unless the conda environment of environment.yml is active.
# Pass options to CMake with CMAKE_OPTIONS=-D...
PYTHON := .venv/bin/python
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60
# The C++ suites that `make sanitize` builds and runs.
SUITES ?= $(patsubst tests/%/CMakeLists.txt,%,$(filter-out tests/package/%,$(wildcard tests/*/CMakeLists.txt)))
VERSION := $(shell awk '/^project/ { print $$3 }' CMakeLists.txt)
CONDA ?= $(or $(MAMBA_EXE),$(CONDA_EXE),micromamba)

# A conda environment's compiler cannot use the system's libraries, MPI among them.
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/bin/c++)),)
  PACKAGES := @true
  override CMAKE_OPTIONS := -DCMAKE_PREFIX_PATH=$(CONDA_PREFIX) -DCMAKE_INSTALL_PREFIX=$(CONDA_PREFIX) \
    -DEOFCAST_MPI=$(if $(wildcard $(CONDA_PREFIX)/bin/mpicc),ON,OFF) $(CMAKE_OPTIONS)
else
  PACKAGES := tools/install-packages
endif

.PHONY: program demo test lint format bench board scale sanitize fuzz arm conda wheel deb install clean \
  configure configure-python
.NOTPARALLEL:

program: configure
	cmake --build build -j $(JOBS) --target eofcast_cli

demo: program
	build/eofcast demo

test: configure-python
	$(PACKAGES) test browser
	cmake --build build -j $(JOBS)
	ctest --preset release -j $(JOBS)
	$(PYTHON) -m pytest

lint: configure-python
	$(PACKAGES) lint
	git ls-files -z '*.cpp' '*.hpp' | xargs -0 clang-format --dry-run --Werror
	for script in $$(git ls-files '*.js'); do node --check $$script || exit 1; done
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy
	$(PYTHON) tools/tidy.py build

format: .venv/test.installed
	$(PACKAGES) lint
	git ls-files -z '*.cpp' '*.hpp' | xargs -0 clang-format -i
	$(PYTHON) -m ruff format

bench: configure .venv/bench.installed
	$(PACKAGES) profile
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
	$(PACKAGES) build
	cmake --preset sanitize $(CMAKE_OPTIONS)
	cmake --build --preset sanitize -j $(JOBS) --target $(SUITES:%=test_%)
	ctest --preset sanitize -j $(JOBS) -L '^($(subst $() ,|,$(SUITES)))$$' $(CTEST_OPTIONS)

fuzz:
	$(PACKAGES) build fuzz
	cmake --preset fuzz $(CMAKE_OPTIONS)
	cmake --build build-fuzz -j $(JOBS) --target fuzz/all
	cd build-fuzz/fuzz && for program in fuzz_*; do \
	  mkdir -p corpus/$$program && ./$$program -max_total_time=$(FUZZ_SECONDS) corpus/$$program || exit 1; \
	done

arm:
	$(PACKAGES) arm
	test -d build-arm/root || tools/unpack-arm64 build-arm
	cmake --preset arm $(CMAKE_OPTIONS)
	cmake --build build-arm -j $(JOBS)
	ctest --test-dir build-arm -j $(JOBS) --output-on-failure $(CTEST_OPTIONS)

conda:
	test -d build-conda || $(CONDA) create -y -p $(CURDIR)/build-conda --override-channels -c conda-forge rattler-build
	EOFCAST_VERSION=$(VERSION) build-conda/bin/rattler-build build --recipe packaging/conda --output-dir dist/conda \
	  -c conda-forge

wheel: .venv/wheel.installed
	$(PACKAGES) build
	rm -rf build-wheel
	$(PYTHON) -m pip wheel . --no-deps --wheel-dir build-wheel --config-settings=cmake.define.EOFCAST_BUNDLE=ON
	PATH="$(CURDIR)/.venv/bin:$$PATH" auditwheel repair --wheel-dir build-wheel/repaired build-wheel/*.whl
	$(PYTHON) tools/wheel_licences.py build-wheel/repaired/*.whl dist

deb: program
	$(PACKAGES) deb
	cpack --config build/CPackConfig.cmake -B dist

install: program
	cmake --install build

clean:
	rm -rf build build-* dist

configure:
	$(PACKAGES) build
	cmake --preset release $(CMAKE_OPTIONS)

configure-python: .venv/test.installed
	$(PACKAGES) build
	cmake --preset python $(CMAKE_OPTIONS)

.venv/%.installed: tools/requirements-%.txt
	$(PACKAGES) python
	test -x $(PYTHON) || python3 -m venv .venv
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r $<
	touch $@
