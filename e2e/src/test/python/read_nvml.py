"""Prints as JSON what NVIDIA's own client reads from libnvidia-ml.so.1."""

import json
from collections.abc import Callable

import pynvml as nvml


def attempt(call: Callable[..., object], *arguments: object) -> object:
    try:
        return call(*arguments)
    except nvml.NVMLError as error:
        return f"code {error.value}"


def field(device: object, field_id: int, scope: int) -> object:
    reply = nvml.nvmlDeviceGetFieldValues(device, [(field_id, scope)])[0]
    if reply.nvmlReturn != nvml.NVML_SUCCESS:
        return f"code {reply.nvmlReturn}"
    return reply.value.uiVal if reply.valueType == nvml.NVML_VALUE_TYPE_UNSIGNED_INT else reply.value.ullVal


def instance(device: object, index: int) -> str:
    mig = nvml.nvmlDeviceGetMigDeviceHandleByIndex(device, index)
    size = nvml.nvmlDeviceGetAttributes(mig).multiprocessorCount
    return f"{nvml.nvmlDeviceGetUUID(mig)} {nvml.nvmlDeviceGetGpuInstanceId(mig)} {size}"


def gpu(index: int) -> dict[str, object]:
    pci = nvml.nvmlDeviceGetPciInfo(nvml.nvmlDeviceGetHandleByIndex(index))
    device = nvml.nvmlDeviceGetHandleByPciBusId(pci.busId)
    return {
        "id": nvml.nvmlDeviceGetUUID(device),
        "name": nvml.nvmlDeviceGetName(device),
        "pci": [pci.busId, pci.bus],
        "minor": nvml.nvmlDeviceGetMinorNumber(device),
        "persistent": nvml.nvmlDeviceGetPersistenceMode(device),
        "energy": attempt(nvml.nvmlDeviceGetTotalEnergyConsumption, device),
        "energyField": field(device, nvml.NVML_FI_DEV_ENERGY, nvml.NVML_POWER_SCOPE_GPU),
        "power": nvml.nvmlDeviceGetPowerUsage(device),
        "powerField": field(device, nvml.NVML_FI_DEV_POWER_AVERAGE, nvml.NVML_POWER_SCOPE_GPU),
        "moduleField": field(device, nvml.NVML_FI_DEV_POWER_AVERAGE, nvml.NVML_POWER_SCOPE_MODULE),
        "limit": nvml.nvmlDeviceGetEnforcedPowerLimit(device),
        "throttled": field(device, nvml.NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_POWER_CAP, 0),
        "utilization": attempt(lambda: nvml.nvmlDeviceGetUtilizationRates(device).gpu),
        "migMode": attempt(nvml.nvmlDeviceGetMigMode, device),
        "mig": [attempt(instance, device, slot) for slot in range(nvml.nvmlDeviceGetMaxMigDeviceCount(device))],
    }


def session() -> list[object]:
    nvml.nvmlInit()
    gpus = [attempt(gpu, index) for index in range(nvml.nvmlDeviceGetCount())]
    nvml.nvmlShutdown()
    return gpus


print(json.dumps(attempt(session)))
