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

PARTS := test-acceptance lint test-integration $(if $(ROS_DISTRO),,test-3.10) test-unit

.PHONY: demo ui test test-chosen $(PARTS) setup setup-dev

demo: $(STAMP)-demo
	$(if $(filter $(realpath .)/$(OUT)%,$(realpath $(INPUT))),$(error $(OUT) is about to be replaced; move the input out of it))
	@rm -rf $(OUT)/bag $(OUT)/video.mp4 $(OUT)/video.png
	@$(RUN) uq-perception $(if $(INPUT),replay "$(INPUT)",sim --demo) \
		--video $(OUT)/video.mp4 --record $(OUT)/bag

ui: $(STAMP)-demo
	@$(RUN) uq-perception ui $(if $(INPUT),"$(INPUT)",--sim) --lessons out/lessons

# The parts share two cores, the longest first. With ARGS, one pytest runs.
test:
	@$(MAKE) --no-print-directory -j2 $(STAMP)-dev $(if $(ARGS),,$(ROBOT_STAMP))
	@$(MAKE) --no-print-directory -j2 --output-sync $(if $(ARGS),test-chosen,$(PARTS))

lint: $(STAMP)-dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

test-chosen: lint
	$(RUN) pytest $(ARGS)

# One thread each, since an idle thread spins on the core that the other part needs.
test-unit test-integration test-acceptance: export OMP_NUM_THREADS = 1
test-unit test-integration test-acceptance: test-%: $(STAMP)-dev
	$(RUN) pytest test/$*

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
