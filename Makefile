# The first Python on the path that fits. macOS ships one that is too old as python3, and on Intel Macs and macOS 13
# onnxruntime has no wheel for 3.14.
FITS := import platform, sys; mac, _, cpu = platform.mac_ver(); old = mac and (cpu == "x86_64" or mac.startswith("13.")); \
	sys.exit(sys.version_info < (3, 11) or bool(old and sys.version_info >= (3, 14)))
PYTHON ?= $(firstword $(foreach name,python3 python3.14 python3.13 python3.12 python3.11,$(shell \
	$(name) -c '$(FITS)' 2>/dev/null && echo $(name))))
N8N_FOLDER ?= $(HOME)/.cache/orbit-n8n
BIN := $(CURDIR)/.venv/bin
INSTALL := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable
export PATH := $(BIN):$(PATH)

.PHONY: run demo install dev test lint n8n

run: install
	@"$(BIN)/orbit" serve $(ARGS)

demo: install
	@"$(BIN)/orbit" demo $(ARGS)

install: .venv/installed

dev: .venv/installed-dev

test: dev
	"$(BIN)/pytest" --numprocesses auto --dist worksteal $(ARGS)

lint: dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# The example workflows in real n8n. The first time takes about 6 minutes and 2.7 GB, so CI leaves it out.
n8n: dev
	examples/n8n/install.sh "$(N8N_FOLDER)"
	ORBIT_TEST_N8N="$(N8N_FOLDER)" "$(BIN)/pytest" tests/clients/n8n_workflows.py

.venv/pyvenv.cfg:
	$(if $(PYTHON),,$(error Orbit needs Python 3.11 or newer (up to 3.13 on Intel Macs and macOS 13). Install it, or name yours: make PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	@echo "Installing Orbit into .venv, which takes a minute or two."
	@$(INSTALL) .
	@touch $@

# Without npm, the tests that need its packages skip.
.venv/installed-dev: .venv/pyvenv.cfg pyproject.toml constraints.txt tests/package.json
	$(INSTALL) '.[dev]'
	if command -v npm >/dev/null; then npm install --prefix tests --no-package-lock --no-audit --no-fund --ignore-scripts; fi
	@touch $@ .venv/installed
