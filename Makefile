# A thin front to CMake. `make help` lists the targets.

PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
PYTEST_FLAGS ?=
DEMO_FLAGS ?=
FUZZ_SECONDS ?= 600
MAC ?= $(wildcard /System/Library/Frameworks)
ifneq ($(MAC),)
export PYTHON ?= $(CURDIR)/build/venv/bin/python
# The other end-to-end tests look into /proc, or need Linux's loader or its tools.
ON_A_MAC = bench check commands dual ergo_fitness failover neptune_port pool_tls references \
	solo_ergo solo_neptune tables
endif
# The interpreter that the system's packages serve, which the first on PATH may not be.
export PYTHON ?= /usr/bin/python3

# PoCL's compiler is slow, so all the passes of the tests share what it builds.
test test-asan test-tsan test-windows: export POCL_CACHE_DIR ?= $(CURDIR)/build/test-cache/pocl

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:

# $(call build,FOLDER,CMAKE OPTIONS,TARGETS)
build = cmake -S . -B $(1) $(2) $(CMAKE_FLAGS) && cmake --build $(1) -j $(JOBS) --target $(3)
# $(call unit_tests,FOLDER,CTEST OPTIONS)
unit_tests = cd $(1) && ctest -j $(JOBS) --output-on-failure --no-tests=error --timeout 600 $(2) \
	&& sed -n '/^skipped: /p' Testing/Temporary/LastTest.log | sort | uniq -c
# $(call e2e_tests,FOLDER,PYTEST OPTIONS)
e2e_tests = ADIT=$(1)/adit $(PYTHON) -m pytest -q $(2) $(PYTEST_FLAGS)

# The end-to-end tests mostly wait, so files run side by side. Those on a GPU need all its memory.
SIDE_BY_SIDE = -n 4 --dist loadfile -m 'not gpu and not long'
MOSTLY_WAITING = -n 6 -m 'not gpu and not long'
ON_OLD_GLIBC = pools pool_tls node_http neptune_port
ALL_CARDS = -DADIT_CUDA_ARCHS=all
TO_SHIP = -DADIT_CUDA=ON -DADIT_NEED_CUDA=ON -DADIT_NVCC="$$(scripts/get-nvcc.sh)/bin/nvcc" $(ALL_CARDS)
FOR_LINUX = -DCMAKE_TOOLCHAIN_FILE="$(CURDIR)/cmake/toolchains/linux.cmake"
FOR_WINDOWS = -DCMAKE_TOOLCHAIN_FILE="$(CURDIR)/cmake/toolchains/windows.cmake"
HOST_ONLY = -DADIT_CUDA=OFF
SANITIZED = $(HOST_ONLY) -DADIT_TESTS=ON -DADIT_SANITIZE

.PHONY: all demo test static install deb hiveos release test-asan test-tsan test-install test-nodes \
	test-release test-windows test-compiled faults soak fuzz lint warnings format clean help

all: have-build ## build/adit and the library
	$(call build,build,,adit libadit)

demo: need-build+demo all ## mine built-in work on the best device here; earns nothing
	build/adit demo $(DEMO_FLAGS)

test: need-build+test ## the unit and end-to-end tests
	$(call build,build,-DADIT_TESTS=ON,all)
	$(call unit_tests,build)
	$(call e2e_tests,build,-m gpu $(ON_A_MAC:%=tests/e2e/test_%.py))
	$(call e2e_tests,build,$(SIDE_BY_SIDE) $(ON_A_MAC:%=tests/e2e/test_%.py))

static: need-build+static ## build/adit-static, which needs only glibc 2.17
	$(call build,build-linux,$(FOR_LINUX) $(TO_SHIP),adit libadit)
	install -D build-linux/adit build/adit-static

install: have-build ## install under PREFIX (and DESTDIR)
	$(call build,build,-DADIT_TESTS=OFF,adit libadit)
	cmake --install build --prefix "$(PREFIX)"

deb: need-build+deb ## build/adit_VERSION_ARCH.deb
	$(call build,build-deb,$(ALL_CARDS),adit libadit)
	cpack --config build-deb/CPackConfig.cmake -B "$(CURDIR)/build"

hiveos: static ## build/adit-VERSION.tar.gz, a HiveOS custom miner
	packaging/hiveos/pack.sh build-linux/adit build

release: static need-deb+windows ## build/release/: the packages for Linux, HiveOS and Windows
	$(call build,build-windows,$(FOR_WINDOWS) $(TO_SHIP),adit libadit)
	scripts/release/pack.sh build-linux build-windows build/release

test-asan: export ADIT_SANITIZE = address,undefined
test-asan: export LSAN_OPTIONS = suppressions=$(CURDIR)/tests/lsan.supp:print_suppressions=0
test-asan: need-build+test ## the tests under AddressSanitizer and UBSan
	$(call build,build-asan,$(SANITIZED)=$(ADIT_SANITIZE),all)
	$(call unit_tests,build-asan)
	$(call e2e_tests,build-asan,$(SIDE_BY_SIDE))

test-tsan: export ADIT_SANITIZE = thread
test-tsan: need-build+test ## the engine with several devices under ThreadSanitizer
	$(call build,build-tsan,$(SANITIZED)=$(ADIT_SANITIZE),all)
	$(call unit_tests,build-tsan,-R engine)
	$(call e2e_tests,build-tsan,-m 'threads and not long')

test-compiled: need-build+test+lint ## check the kernels' machine code for cards that are not here
	$(call build,build,-DADIT_NEED_CUDA=ON $(ALL_CARDS),adit)
	$(PYTHON) tools/check_compiled.py build

test-install: need-build+test ## clone HEAD, then build, install and run it elsewhere
	$(call e2e_tests,build,-m long tests/e2e/test_install.py)

test-release: release need-test+elsewhere ## the packages, and pools, TLS and nodes on glibc 2.17
	$(call e2e_tests,build-linux,-m long tests/e2e/test_release.py)
	mkdir -p build-linux/old && scripts/release/on-old-glibc.sh build-linux/adit build-linux/old/adit
	$(call e2e_tests,build-linux/old,$(MOSTLY_WAITING) $(ON_OLD_GLIBC:%=tests/e2e/test_%.py))

test-windows: need-build+static+windows+test+elsewhere+lint ## the tests on adit.exe, under wine
	$(call build,build-wine,$(FOR_WINDOWS) $(HOST_ONLY) -DADIT_TESTS=ON -DADIT_WERROR=ON,all)
	scripts/tidy.sh build-wine $$(git ls-files 'src/os/windows*.c' 'tests/windows/*.c')
	tests/windows/with-wine.sh build-wine sh -c "$(call unit_tests,build-wine)"
	tests/windows/with-wine.sh build-wine env $(call e2e_tests,build-wine,$(MOSTLY_WAITING))

test-nodes: need-build+test+nodes all ## build Neptune's real node, once, and mine on it
	scripts/build-neptune.sh
	ADIT_NEPTUNE_CORE="$$(scripts/build-neptune.sh --path)" scripts/offline.sh \
		env $(call e2e_tests,build,-m long tests/e2e/test_real_neptune.py)

faults: need-build+test all ## mine through 1,000 seeded network faults
	$(call e2e_tests,build,-s -m long tests/e2e/test_faults.py)

soak: need-build+test all ## check for leaks across 100,000 jobs and 1,000 reconnects
	$(call e2e_tests,build,-s -m long tests/e2e/test_soak.py)

fuzz: need-build+test+fuzz ## run each libFuzzer target for FUZZ_SECONDS
	JOBS=$(JOBS) tests/fuzz/run.sh $(FUZZ_SECONDS)

lint: need-build+test+lint ## clang-format, clang-tidy, flake8, mypy and shellcheck
	cmake -S . -B build-lint $(HOST_ONLY) -DADIT_TESTS=ON $(CMAKE_FLAGS)
	JOBS=$(JOBS) scripts/lint.sh build-lint

warnings: need-build+lint ## compile src/ with gcc and clang, warnings as errors
	$(call build,build-gcc,$(HOST_ONLY) -DADIT_WERROR=ON -DCMAKE_C_COMPILER=gcc,adit)
	$(call build,build-clang,$(HOST_ONLY) -DADIT_WERROR=ON -DCMAKE_C_COMPILER=clang,adit)

format: need-lint ## apply clang-format
	git ls-files -z '*.[ch]' '*.cu' '*.cuh' '*.cl' | xargs -0 clang-format -i

clean: ## remove every build folder
	rm -rf build build-*/

help:
	@awk -F ':.*## ' 'NF == 2 && !/^\t/ { printf "make %-13s %s\n", $$1, $$2 }' Makefile

# need- installs the packages that are missing; have- only names them.
need-%:
	@scripts/install-packages.sh $(subst +, ,$*)

have-%:
	@ADIT_NO_INSTALL=1 scripts/install-packages.sh $(subst +, ,$*)
