PYTHON ?= python3
BIN := .venv/bin
# `make chat CPU=1` takes torch from PyTorch's own CPU index, without gigabytes of CUDA.
CPU_INDEX := https://download.pytorch.org/whl/cpu

.PHONY: chat test bench install browser latex

chat: install
	$(BIN)/python app.py

install: .venv/.installed

test: .venv/.installed-dev browser latex
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks.speed

.venv/.installed: pyproject.toml
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 15))" \
	|| { echo "This needs Python 3.15 or later: make PYTHON=/path/to/python3.15"; exit 1; }
	$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install -q --only-binary :all: 'opencc>=1.4' 2>/dev/null \
	|| command -v $(firstword $(CXX)) >/dev/null \
	|| { echo "opencc has no wheel for this Python and must be compiled, but there is no C++ compiler ($(CXX))."; \
	     echo "Install one (apt install g++, or xcode-select --install), then run make again."; exit 1; }
	$(if $(CPU),$(BIN)/python -m pip install torch --index-url $(CPU_INDEX))
	$(BIN)/python -m pip install -e .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/python -m pip install -e '.[dev]'
	touch $@

# The page's tests drive the system's Chromium, or the browser that CHROMIUM names.
browser:
	@test -n "$$CHROMIUM" || command -v chromium chromium-browser google-chrome >/dev/null \
	|| { test "$$(id -u)" = 0 && apt-get update -qq && apt-get install -y -qq chromium fonts-noto-cjk; } \
	|| { echo "Install Chromium, or set CHROMIUM to its path."; exit 1; }

# A test compiles a study's tables. For Chinese, pdfLaTeX with CJK is a third of ctex's download.
latex:
	@kpsewhich booktabs.sty CJKutf8.sty c70gbsn.fd >/dev/null 2>&1 \
	|| { test "$$(id -u)" = 0 && apt-get update -qq && apt-get install -y -qq --no-install-recommends \
	     texlive-latex-recommended latex-cjk-chinese latex-cjk-chinese-arphic-gbsn00lp; } \
	|| { echo "Install pdfLaTeX with booktabs, CJK and the gbsn font."; exit 1; }
