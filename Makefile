# Short ways to the usual jobs. CMake does the building; docs/development.md has its options.
BUILD ?= build
CMAKE_FLAGS ?=
PREFIX ?= $(HOME)/.local
MPIRUN ?= mpirun --oversubscribe
# Open MPI refuses to start as root without these, and containers often have no other user.
export OMPI_ALLOW_RUN_AS_ROOT = 1
export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = 1

.PHONY: all configure everything demo install test sanitize bench survey lint lint-all format fuzz clean

all: configure
	cmake --build $(BUILD) --parallel $$(nproc) --target lockstep lockstep_main

configure:
	@scripts/install-packages build
	cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)

demo: all
	$(MPIRUN) -np 2 $(BUILD)/lockstep run bellman-ford --graph grid:rows=300,cols=300,weights=1..9 --source 0
	$(MPIRUN) -np 2 $(BUILD)/lockstep train gcn --data communities:n=20000

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

everything: configure
	cmake --build $(BUILD) --parallel $$(nproc)

test: everything
	@scripts/install-packages test
	ctest --test-dir $(BUILD) --parallel $$(nproc) --output-on-failure
	@[ -n "$$LOCKSTEP_DATA" ] || echo "The tests on real data were skipped: LOCKSTEP_DATA is not set."

# Open MPI leaves memory unfreed at its end, so leaks are not looked for.
sanitize:
	ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 $(MAKE) test BUILD=$(BUILD)-sanitize CMAKE_FLAGS="$(CMAKE_FLAGS) \
	  -DLOCKSTEP_SANITIZE=address,undefined -DCMAKE_CXX_FLAGS_RELEASE='-O1 -g1 -D_GLIBCXX_ASSERTIONS'"

bench: all
	cmake --build $(BUILD) --parallel $$(nproc) --target machine_limits
	python3 benchmarks/bench.py --build $(BUILD) $(BENCH_FLAGS)

survey: all
	cmake --build $(BUILD) --parallel $$(nproc) --target machine_limits
	python3 benchmarks/survey.py --build $(BUILD) $(BENCH_FLAGS)

lint: everything
	scripts/lint $(BUILD)

lint-all: everything
	scripts/lint $(BUILD) --all

format:
	@scripts/install-packages lint
	git ls-files -co --exclude-standard '*.cpp' '*.hpp' | xargs clang-format-22 -i

fuzz:
	scripts/fuzz $(BUILD)-fuzz $(SECONDS_EACH)

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize
