# Each target sets up what it needs in .venv, once.
PYTHON ?= python3
RUN := scripts/in-env
SETUP_FILES := setup.py constraints.txt scripts/setup $(wildcard uq_perception_msgs/*/*.*)
# One stamp for each ROS, so that sourcing another sets up again.
STAMP := .venv/ready-$(or $(ROS_DISTRO),wheels)
OUT := out/$(if $(INPUT),replay,demo)

.PHONY: demo test setup setup-dev

demo: $(STAMP)-demo
	$(if $(filter $(abspath $(OUT))%,$(abspath $(INPUT))),$(error $(OUT) is about to be replaced; move the input out of it))
	@rm -rf $(OUT)
	@$(RUN) uq-perception $(if $(INPUT),replay "$(INPUT)",sim --demo) \
		--video $(OUT)/video.mp4 --record $(OUT)/bag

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
