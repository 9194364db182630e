# Installs what building and testing need, on Debian and Ubuntu. It asks for root only to do that.
.PHONY: setup
setup:
	mk/install-packages mk/packages/build.txt \
		$(if $(filter test% lint% fuzz% bench%,$(MAKECMDGOALS)),mk/packages/test.txt) \
		$(if $(filter bench,$(MAKECMDGOALS)),bench/packages.txt) \
		$(if $(filter deb test-install,$(MAKECMDGOALS)),mk/packages/deb.txt) \
		$(if $(filter test-vm test-blame bench,$(MAKECMDGOALS)),mk/packages/vm.txt)

# In `make -j setup run`, nothing may be built before the packages are there.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
