package io.powermon.agent.host.kubelet;

import io.powermon.agent.host.cgroups.PodName;

/**
 * One device, or one share of a device, that a pod holds.
 *
 * @param allocator a device plugin's resource, such as {@code nvidia.com/gpu}, or a DRA driver
 * @param device as that allocator names it
 */
public record Allocation(PodName pod, String allocator, String device) {}
