PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
RAY_VENV := .venv-ray
MODEL_VENV := .venv-model
DIST := dist
# More workers than CI has cores, since many tests mostly wait for frames. Each takes a whole file,
# in the order that tests/kinds.py gives.
PARALLEL := --numprocesses=3 --dist=loadfile --no-loadscope-reorder --durations=20
BUDGET_SECONDS := 360

# The tests' games live for seconds, so profiling and protecting their compiled code would cost a
# fifth of the time.
PYTEST := DOTNET_TieredPGO=0 DOTNET_EnableWriteXorExecute=0 $(BIN)/pytest
# An uncapped game sleeps while it waits for input. And .NET compiles a method again only after 0x400
# calls, since most games are killed before that would pay.
SPARING := SIMULATOR_DOZES=1 DOTNET_TC_CallCountThreshold=400
# Many containers set this. Each of the hundreds of processes that tests start would then compile
# the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo release test test-without-lint test-system test-bundle test-windows test-clients test-browser test-ray test-model soak stress bench lint lock

# Fetches the tools that are missing, then builds the C library, the shim and the simulated game.
setup: $(VENV)/installed
	@$(BIN)/python -m game_mod.tools.building

demo: setup
	@$(BIN)/game-mod demo

# Both bundles, and a wheel that carries them, so that a player's `game-mod install` builds nothing.
release: setup
	@$(BIN)/python -m game_mod.tools.shipping.release "$(DIST)"

# What a contributor runs: lint, and the tests of the mod, the client, the gateway and MCP.
test: setup
	@$(BIN)/python -m tests.processor_time $(BUDGET_SECONDS) \
		$(MAKE) --no-print-directory --jobs=2 --assume-old=setup lint test-without-lint

test-without-lint: setup
	$(PYTEST) $(PARALLEL) -m 'not system'

# The launcher, the installer, evaluation, training, co-op, starts and exits, whole runs and sweeps.
test-system: setup
	$(SPARING) $(PYTEST) $(PARALLEL) --timeout=600 -m system

# The Linux bundle, the installer and the installed package, in a game laid out as the real one.
test-bundle: setup
	$(BIN)/pytest --timeout=1500 tests/bundles/test_linux.py tests/bundles/test_package.py

# The Windows bundle likewise. It needs Wine.
test-windows: setup
	$(BIN)/pytest --timeout=1500 tests/bundles/test_windows.py

# Bots in C# and TypeScript, on libraries that we did not write. It needs Node.js 18 or newer.
test-clients: setup
	$(BIN)/pytest --timeout=900 tests/other_clients/test_other_clients.py

# The viewer's page. It needs Chromium, and Node.js 18 or newer.
test-browser: setup
	$(BIN)/python -m pip install --quiet --no-deps --require-hashes --requirement tests/browser/requirements.lock
	$(BIN)/pytest --timeout=600 tests/browser/test_*.py

# An evaluation on a Ray cluster, and RLlib. They get a network of their own, with only loopback.
# It needs Linux and iproute2. With STRESS=full, the evaluation has 200 seeds.
test-ray: setup $(RAY_VENV)/installed
	unshare --map-root-user --net sh -c \
		'ip link set lo up && $(RAY_VENV)/bin/pytest -rA --timeout=$(if $(STRESS),7200,600) tests/with_ray'

# The bot `llm` with a small, real language model, which is downloaded once from Hugging Face.
# It needs Linux. With STRESS=full, it plays the ten seeds that docs/results.md reports.
test-model: setup $(MODEL_VENV)/installed
	$(BIN)/pytest -rA --timeout=$(if $(STRESS),7200,900) tests/with_model/test_real_model.py

# The random bot's full 200 runs, of which `make test-system` plays a sample.
soak: setup
	RANDOM_RUNS=200 $(SPARING) $(PYTEST) --timeout=3600 --capture=no tests/ingame/profiles/test_random_play.py

# The kills, the long runs, the sweeps and the fuzzing at their full size, of which CI runs a sample.
# They are dealt out test by test, the longest first.
stress: setup
	STRESS=full $(SPARING) $(PYTEST) --numprocesses=4 --dist=loadgroup --no-loadscope-reorder \
		--durations=20 --timeout=7200 -rA -m sized

# About 21 minutes, on a machine that is doing nothing else. It redraws the plot in docs/.
bench: setup
	@$(BIN)/python -m tests.benchmarks

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Needs uv. Run it after changing the dependencies in pyproject.toml.
lock:
	uv pip compile pyproject.toml --extra mcp --extra gym --extra llm --group dev --universal \
		--python-version 3.11 --generate-hashes --no-header --quiet --output-file requirements.lock
	echo torch | uv pip compile pyproject.toml --all-extras --group dev --group learners --excludes - \
		--python-platform linux --python-version 3.11 --generate-hashes --no-header --no-annotate \
		--quiet --output-file tests/with_ray/requirements.lock
	echo torch | uv pip compile --group model --excludes - \
		--python-platform linux --python-version 3.11 --generate-hashes --no-header --no-annotate \
		--quiet --output-file tests/with_model/requirements.lock
	uv pip compile --group browser --constraints requirements.lock --universal \
		--python-version 3.11 --generate-hashes --no-header --no-annotate --quiet \
		--output-file tests/browser/requirements.lock
	uv pip compile --group bundle --constraints requirements.lock --python-platform windows \
		--python-version 3.12 --generate-hashes --no-header --no-annotate --quiet \
		--output-file game_mod/tools/building/wheels.lock

# Debian and Ubuntu ship venv without ensurepip. There the system's pip installs into the venv.
$(VENV)/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "python_too_old: Python 3.11 or newer is needed. Name one: make PYTHON=python3.12" >&2; exit 1; }
	@echo "Installing the locked Python packages into $(VENV)"
	@if $(PYTHON) -c 'import ensurepip' 2>/dev/null; then \
		$(PYTHON) -m venv --clear $(VENV) && pip="$(BIN)/python -m pip"; \
	elif $(PYTHON) -c 'import pip' 2>/dev/null; then \
		$(PYTHON) -m venv --clear --without-pip $(VENV) && pip="$(PYTHON) -m pip --python $(BIN)/python"; \
	else \
		echo "pip_missing: $(PYTHON) has neither ensurepip nor pip. Install python3-venv or pip." >&2; false; \
	fi && \
	$$pip install --quiet --require-hashes --requirement requirements.lock && \
	$$pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@

# Ray and PyTorch are large, so they stay out of $(VENV). The lock leaves PyTorch out, because each
# of its builds has a hash of its own, and pip's settings choose between those for CPU and for CUDA.
$(RAY_VENV)/installed: pyproject.toml tests/with_ray/requirements.lock
	@echo "Installing Ray, RLlib and PyTorch into $(RAY_VENV)"
	$(PYTHON) -m venv --clear $(RAY_VENV)
	$(RAY_VENV)/bin/pip install --quiet --no-compile --no-deps --require-hashes \
		--requirement tests/with_ray/requirements.lock
	$(RAY_VENV)/bin/pip install --quiet --no-compile torch==2.13.0
	$(RAY_VENV)/bin/pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@

# This has only the model's server. The tests and the bot run in $(VENV).
$(MODEL_VENV)/installed: tests/with_model/requirements.lock
	@echo "Installing Transformers and PyTorch into $(MODEL_VENV)"
	$(PYTHON) -m venv --clear $(MODEL_VENV)
	$(MODEL_VENV)/bin/pip install --quiet --no-compile --no-deps --require-hashes \
		--requirement tests/with_model/requirements.lock
	$(MODEL_VENV)/bin/pip install --quiet --no-compile torch==2.13.0
	@touch $@
