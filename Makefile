PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

# Compile only the modules that are used, and once: the tests start the command hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint hardware soak install

demo: $(VENV)/.product
	@$(BIN)/faro-hw demo $(ARGS)

test: $(VENV)/.tools
	$(BIN)/pytest -q -n 4 --dist worksteal $(ARGS)

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

hardware: $(VENV)/.tools
	PATH="$(BIN):$$PATH" $(MAKE) -C hardware

soak: $(VENV)/.tools
	$(BIN)/python -m tests.soak --deals 100 $(ARGS)

# ROOT is for trying this on a scratch folder. pip's leavings would be root's, in your checkout.
install:
	@test -f $(ROOT)/boot/firmware/config.txt || { echo 'This is not Raspberry Pi OS Bookworm or later. On another machine, use `faro-hw run`.' >&2; exit 2; }
	$(PYTHON) -m venv --system-site-packages $(ROOT)/opt/faro-hw
	$(ROOT)/opt/faro-hw/bin/pip install --quiet . && rm -rf build faro_hw.egg-info
	$(ROOT)/opt/faro-hw/bin/faro-hw install --root $(ROOT)/

$(VENV)/.product: WANTED = .
$(VENV)/.tools: WANTED = .[dev]
$(VENV)/.product $(VENV)/.tools: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "faro-hw needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --no-compile --editable '$(WANTED)'
	@touch $(VENV)/.product $@
