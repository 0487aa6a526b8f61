package io.powermon.agent.host.kubelet;

import io.powermon.agent.host.cgroups.PodName;

/**
 * One device, or one share of a device, that a pod holds.
 *
 * @param allocator a device plugin's resource, such as {@code nvidia.com/gpu}, or a DRA driver
 * @param device as that allocator names it
 * @param claim the ResourceClaim, in the pod's namespace, that has the device to itself. Empty for a device plugin, and
 *     for a share of a device that DRA divides among claims
 * @param mayHaveAdminAccess its driver's checkpoint does not rule out admin access, with which a pod only watches the device
 */
public record Allocation(PodName pod, String allocator, String device, String claim, boolean mayHaveAdminAccess) {
    Allocation inDoubt() {
        return new Allocation(pod, allocator, device, claim, true);
    }
}
