# Each target sets up what it needs in .venv, once.
PYTHON ?= python3
RUN := scripts/in-env
SETUP_FILES := setup.py constraints.txt scripts/setup $(wildcard uq_perception_msgs/*/*.*)
# One stamp for each ROS, so that sourcing another sets up again.
STAMP := .venv/ready-$(or $(ROS_DISTRO),wheels)

.PHONY: demo test setup setup-dev

demo: $(STAMP)-demo
	@rm -rf out/demo
	@$(RUN) uq-perception $(if $(INPUT),replay "$(INPUT)",sim --demo) \
		--video out/demo/video.mp4 --record out/demo/bag

test: $(STAMP)-dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports
	$(RUN) pytest $(ARGS)

setup: $(STAMP)-demo
setup-dev: $(STAMP)-dev

$(STAMP)-demo: $(SETUP_FILES)
	PYTHON=$(PYTHON) scripts/setup sim,report
	@touch $@

$(STAMP)-dev: $(SETUP_FILES)
	PYTHON=$(PYTHON) scripts/setup sim,dev
	@touch $@ $(STAMP)-demo
