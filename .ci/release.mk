# Building, gating and publishing a release. See docs/contribute/releasing.md.

# These reach the recipes through the environment, so that their values stay text.
VERSION ?= v0.0.0-dev
RELEASE_KEYS ?= bin/release-keys
export VERSION PLATFORMS REGISTRY IMAGE RELEASE_KEYS

release_tool := go run ./conformance/internal/release/cmd/release -version "$$VERSION" -platforms "$$PLATFORMS" -registry "$$REGISTRY"
release_assay := bin/candidate/assay
release_reports := assay-reports/release

.PHONY: dist dist-image dist-push release-check release-unpack release-keys release-run \
	release-run-external-push release-run-metrics-api release-gate lint-workflows

dist: ## Build archives, images, chart, SBOM and checksums into dist/ (VERSION, PLATFORMS, REGISTRY)
	rm -rf bin/dist
	$(release_tool) build bin/dist
	rm -rf dist && mv bin/dist dist

dist-image: ## Rebuild only IMAGE in dist/images, to rehearse the gate
	$(release_tool) rebuild dist "$$IMAGE"

dist-push: ## Push the images in dist/ (REGISTRY)
	$(release_tool) push dist

release-check: ## Build a candidate, run both scaler modes against it in the lab, and gate it
	$(MAKE) dist
	$(MAKE) release-run
	$(MAKE) release-gate

# The candidate's own archive does the testing.
release-unpack:
	rm -rf bin/candidate && mkdir -p bin/candidate
	tar -xzf dist/assay_*_"$$(go env GOHOSTOS)_$$(go env GOHOSTARCH)".tar.gz -C bin/candidate --strip-components=1

release-keys: release-unpack
	test -e "$$RELEASE_KEYS/assay.key" || $(release_assay) keygen --out "$$RELEASE_KEYS"

release-run: release-run-external-push release-run-metrics-api ## Run both scaler modes against dist/images

release-run-external-push: release_device := ascend
release-run-metrics-api: release_device := nvidia
release-run-external-push release-run-metrics-api: release-run-%: setup-lab release-keys
	rm -rf $(release_reports)/$* && mkdir -p $(release_reports) && cp dist/SHA256SUMS $(release_reports)/$*.sha256
	$(release_assay) run --level scale-to-zero --device $(release_device) --scaler-mode $* \
		--candidate dist/images --key "$$RELEASE_KEYS/assay.key" --out $(release_reports)/$*

# A gate that is given no image accepts any build, so a failure to list them must end the recipe.
release-gate: release-unpack ## Gate dist/ on the reports of the last release-run
	$(release_tool) unchanged dist $(release_reports)/external-push.sha256 $(release_reports)/metrics-api.sha256
	images=$$($(release_tool) candidate dist) && \
	ASSAY_RELEASE_PUBLIC_KEY=$$(cat "$$RELEASE_KEYS/assay.pub") $(release_assay) gate --policy .ci/release-policy.yaml $$images \
		$(release_reports)/external-push $(release_reports)/metrics-api

lint-workflows: ## Check the GitHub workflows with actionlint
	actionlint=$$(go run ./internal/programs/cmd/setup actionlint) && "$$actionlint"
