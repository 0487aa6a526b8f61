package io.powermon.agent.source.gpu;

import java.util.Set;

/**
 * What can be given to a pod: a whole GPU, a MIG instance, a partition of AMD's, or one die of a card.
 *
 * @param names what the allocators call it
 * @param size its weight among the GPU's partitions
 */
public record GpuPartition(Set<String> names, int size) {}
