# A simulated run on Kind, for hosts that cannot run the lab, such as macOS.
CONTAINER_TOOL ?= docker
KIND_CLUSTER ?= kind
SCALE_CONTEXT ?= kind-$(KIND_CLUSTER)
SCALE_SCALER_MODE ?= metrics-api
KIND_IMAGES = assay.invalid/assay-stub:dev assay.invalid/assay-operator:dev assay.invalid/assay-gateway:dev

docker-build-stub: ## Build the stub, operator and gateway images, and load them into CONTAINER_TOOL
	go run ./conformance/internal/release/build/cmd/archive bin/images.tar
	$(CONTAINER_TOOL) load --input bin/images.tar

test-scale-e2e: build ## Run the top level, simulated, on a Kind cluster that has KEDA; the cluster stays
	bin/assay doctor --context=$(SCALE_CONTEXT) $(SCALE_OPTIONS)
	$(MAKE) docker-build-stub
	KIND_EXPERIMENTAL_PROVIDER=$(notdir $(CONTAINER_TOOL)) kind load image-archive bin/images.tar --name $(KIND_CLUSTER)
	bin/assay run --context=$(SCALE_CONTEXT) $(SCALE_OPTIONS) --level=scale-to-zero --scaler-mode=$(SCALE_SCALER_MODE)

SCALE_OPTIONS = --device=$(DEVICE) --simulate --stub-image=$(word 1,$(KIND_IMAGES)) \
	--operator-image=$(word 2,$(KIND_IMAGES)) --gateway-image=$(word 3,$(KIND_IMAGES))
