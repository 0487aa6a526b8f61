MVN := mvn --batch-mode --no-transfer-progress

.PHONY: help build clean test bench demo demo-leak demo-down images release generate classlist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' Makefile

build: ## Compile and package, without tests
	$(MVN) --quiet package -Dmaven.test.skip

clean: ## Remove what the build made
	$(MVN) --quiet clean

test: ## Run every check; TIERS="api driver" picks some
	e2e/bin/run-tests $(TIERS)

bench: ## Measure, and run the soak tests at full length; PARTS="agent fleet" picks some
	e2e/bin/bench $(PARTS)

demo: ## Start a four-node cluster with simulated hardware, and install powermon
	e2e/bin/demo up

demo-leak: ## Make the agent on NODE=node1 leak IPMI handles
	e2e/bin/demo leak $(NODE)

demo-down: ## Stop the demo and remove its files
	e2e/bin/demo down

images: build ## Build the images; REGISTRY=... PUSH=1 pushes them
	src/main/docker/build-images

release: ## Build, sign and push the images and the chart to REGISTRY=...; KEY=... signs with a key
	src/main/docker/release

generate: ## Format the Java, and rewrite the CRDs, the API reference and manifests/
	e2e/bin/setup lint
	$(MVN) --quiet spotless:apply
	$(MVN) --quiet test --projects crds -Dgenerate
	e2e/bin/render-manifests >manifests/powermon.yaml

classlist: ## Rewrite the list of classes that the agent's image archives
	e2e/bin/update-classlist
