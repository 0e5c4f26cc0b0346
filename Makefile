# Each target installs the tools that it lacks into a cache outside the checkout: see scripts/with-tools.

export REEVE_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/reeve
export CARGO_TARGET_DIR ?= $(REEVE_CACHE)/target
with = scripts/with-tools $(1) --
debug := $(CARGO_TARGET_DIR)/debug
release := $(CARGO_TARGET_DIR)/release
first-release := $(REEVE_CACHE)/0.1.0/bin/reeve
last-release := $(REEVE_CACHE)/0.2.0/bin/reeve
on-a-real-node := --config "target.'cfg(unix)'.runner=['$(CURDIR)/scripts/real-node']"
python-example := policies/examples/priority-lock

IMAGE ?= reeve:0.3.0
SEED ?= 1
MINUTES ?= 20

.PHONY: demo test test-registry test-templates test-node test-gpu test-cel test-simulator test-neighbours test-upgrade cluster lint generate image dist bench soak soak-planted record-release build components release

demo: build
	$(call with,rust) "$(debug)/reeve" policy build policies/examples/annotation-label
	PATH="$(debug):$$PATH" $(call with,cluster) scripts/control-plane scripts/demo

# Most tests wait more than they work, so more of them run at once than there are cores.
test: components
	RUST_TEST_THREADS=$${RUST_TEST_THREADS:-4} $(call with,cluster rust) \
	  cargo test --workspace --locked --no-fail-fast -- $(ONLY)

# This and the next take some of their servers from Debian 12.
test-registry: components
	$(call with,cluster deploy debian cosign2 cosign3 rust) cargo test --workspace --locked --test registry -- $(ONLY)

# Each Python template takes a minute to build and compile, so CI names only two TEMPLATES.
TEMPLATES ?= $(notdir $(wildcard policies/examples/*)) \
  $(foreach kind,$(notdir $(wildcard policies/templates/python/*)),rust:$(kind) python:$(kind))
test-templates: build
	$(call with,cluster pypi rust) scripts/test-templates "$(debug)/reeve" $(TEMPLATES)

# On a real kubelet, which needs root.
test-node: components
	$(call with,cluster deploy $(HELM) debian peers rust nvidia) cargo test --workspace --locked --no-fail-fast --test gpu-node --test chart \
	  $(on-a-real-node) -- --test-threads 1 $(ONLY)

# On a real GPU. The test of the limit needs root, cgroup v2 and driver 615; ONLY=measured leaves it out.
test-gpu: build
	$(call with,cluster peers rust nvidia) cargo test --workspace --locked --no-fail-fast --test real-gpu -- --test-threads 1 $(ONLY)

test-cel: build
	EXPRESSIONS=10000 SEED=$(SEED) $(call with,cluster rust) cargo test --workspace --locked --test cluster -- --nocapture generated_expressions

# `simulate` beside the published results and the real kube-scheduler. OPENB is a folder with the trace: see docs/performance.md.
test-simulator: components release
	OPENB="$(abspath $(or $(OPENB),$(error set OPENB to the folder of the trace)))" REEVE="$(release)/reeve" $(call with,cluster rust) \
	  cargo test --workspace --locked --no-fail-fast --test simulator -- --nocapture --test-threads 1 $(ONLY)

# Beside Katalyst's CNR reporter and Volcano's node lock, which it builds from their Go modules.
test-neighbours: components
	for driver in tests/neighbours/*; do \
	  $(call with,peers) go -C "$$driver" vet && $(call with,peers) go -C "$$driver" build -o "$(debug)/" || exit; done
	$(call with,cluster rust) cargo test --workspace --locked --no-fail-fast --test neighbours -- $(ONLY)

# `helm upgrade` from the first release, which it builds from the repository's history. It needs root.
test-upgrade: components $(first-release)
	REEVE_RELEASED="$(first-release)" $(call with,cluster deploy debian peers rust nvidia) \
	  cargo test --workspace --locked --test chart-upgrade $(on-a-real-node) -- $(ONLY)

$(first-release): commit := ee5e833
$(first-release): profile := dev
$(last-release): commit := c8a6e9e
$(last-release): profile := release
$(REEVE_CACHE)/%/bin/reeve:
	mkdir -p "$(REEVE_CACHE)/$*/source"
	git archive $(commit) | tar -x -C "$(REEVE_CACHE)/$*/source"
	$(call with,rust) cargo install --locked --profile $(profile) --root "$(REEVE_CACHE)/$*" \
	  --target-dir "$(REEVE_CACHE)/$*/target" --path "$(REEVE_CACHE)/$*/source/host/cli"

cluster: build
	PATH="$(debug):$$PATH" $(call with,cluster) scripts/control-plane scripts/hold-cluster

lint: build
	$(call with,cluster pypi debian deploy lint peers rust) scripts/lint "$(debug)/reeve"

# Rewrites the checked-in files that are made from others. `make lint` fails while one is out of date.
generate: build
	$(call with,deploy rust) scripts/generate "$(debug)/reeve"

image: release
	mkdir -p dist
	$(call with,cluster) scripts/image "$(release)/reeve" "$(IMAGE)" >dist/reeve-image.tar

dist: release
	$(call with,deploy rust sbom) scripts/dist "$(release)/reeve"

bench: export REEVE := $(release)/reeve
bench: export REEVE_RELEASED := $(last-release)
bench: release $(last-release)
	$(call with,rust) cargo build --release --locked --package reeve-tests --package nvml-stand-in --bin bench --lib
	$(call with,peers) go build -C tests/peers/cnr-client-go -o "$(release)/cnr-client-go"
	CONTROLLERS= $(call with,cluster peers etcd) scripts/control-plane "$(release)/bench" \
	  $(if $(ONLY),$(filter-out usage,$(ONLY)) none)
	$(if $(filter usage,$(or $(ONLY),usage)),$(call with,cluster debian) scripts/real-node "$(release)/bench" usage)

soak: components
	$(call with,cluster) scripts/soak "$(debug)/soak" $(SEED) $(MINUTES)

soak-planted: components
	$(call with,cluster) scripts/soak "$(debug)/soak" planted

# What the tests of later releases will read: see docs/development.md. It needs root.
record-release: components
	PATH="$(debug):$$PATH" $(call with,cluster deploy debian cosign3) scripts/real-node \
	  scripts/record-release "$(debug)/libnvml_stand_in.so" "tests/released/$$("$(debug)/reeve" --version | cut -d' ' -f2)"

build:
	$(call with,rust) cargo build --workspace --locked

release:
	$(call with,rust) cargo build --release --locked --package reeve-cli

components: build $(python-example)/policy.wasm
	for crate in policies/examples/*/Cargo.toml tests/guests/*/Cargo.toml; do \
	  $(call with,rust) "$(debug)/reeve" policy build "$${crate%/*}" || exit; done

$(python-example)/policy.wasm: $(python-example)/policy.py wit/policy.wit
	$(call with,cluster pypi) componentize-py -d wit -w lock-expiry-policy componentize -p $(python-example) policy -o $@
