# For the names of GPUs.
LIBRARIES += libdrm_amdgpu libpci
