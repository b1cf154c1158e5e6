# Each target sets up what it needs in .venv, once.
PYTHON ?= python3
RUN := scripts/in-env
SETUP_FILES := setup.py $(wildcard constraints*.txt) scripts/setup \
	$(wildcard uq_perception_msgs/*/*.* ros_declarations/*.* ros_declarations/*/*/*.*)
# One stamp for each ROS, so that sourcing another sets up again.
STAMP := .venv/ready-$(or $(ROS_DISTRO),wheels)
OUT := out/$(if $(INPUT),replay,demo)
# Python 3.10 with NumPy 1 and no PyTorch, as on a robot. A sourced ROS has only its own Python.
ROBOT_VENV := .venv-3.10
ROBOT_STAMP := $(if $(ROS_DISTRO),,$(ROBOT_VENV)/ready)

.PHONY: demo ui test lint test-chosen test-first test-second test-3.10 setup setup-dev

demo: $(STAMP)-demo
	$(if $(filter $(realpath .)/$(OUT)%,$(realpath $(INPUT))),$(error $(OUT) is about to be replaced; move the input out of it))
	@rm -rf $(OUT)/bag $(OUT)/video.mp4 $(OUT)/video.png
	@$(RUN) uq-perception $(if $(INPUT),replay "$(INPUT)",sim --demo) \
		--video $(OUT)/video.mp4 --record $(OUT)/bag

ui: $(STAMP)-demo
	@$(RUN) uq-perception ui $(if $(INPUT),"$(INPUT)",--sim) --lessons out/lessons

# Two halves of about equal length run side by side. With ARGS, one pytest runs.
test:
	@$(MAKE) --no-print-directory -j2 $(STAMP)-dev $(if $(ARGS),,$(ROBOT_STAMP))
	@$(MAKE) --no-print-directory -j2 --output-sync $(if $(ARGS),test-chosen,test-first test-second)

lint: $(STAMP)-dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

test-chosen: lint
	$(RUN) pytest $(ARGS)

test-first: $(STAMP)-dev
	$(RUN) pytest test/integration

test-second: lint $(ROBOT_STAMP)
	$(RUN) pytest test/unit test/acceptance
	$(if $(ROS_DISTRO),,$(MAKE) --no-print-directory test-3.10)

test-3.10: $(STAMP)-dev $(ROBOT_STAMP)
	VENV=$(ROBOT_VENV) UQ_TRAINING_PYTHON=$(abspath .venv/bin/python) $(RUN) pytest -m "not slow" \
		test/unit $(foreach name,nodes parameters robot,test/integration/test_$(name).py) $(ARGS)

setup: $(STAMP)-demo
setup-dev: $(STAMP)-dev

$(STAMP)-demo: $(SETUP_FILES)
	PYTHON=$(PYTHON) scripts/setup sim,report,ui
	@touch $@

$(STAMP)-dev: $(SETUP_FILES)
	PYTHON=$(PYTHON) scripts/setup sim,dev
	@touch $@ $(STAMP)-demo

$(ROBOT_VENV)/ready: $(SETUP_FILES)
	python=$$(scripts/python310) && PYTHON=$$python VENV=$(ROBOT_VENV) scripts/setup sim,test
	@touch $@
