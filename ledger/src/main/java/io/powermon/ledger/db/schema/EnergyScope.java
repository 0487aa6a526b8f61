package io.powermon.ledger.db.schema;

/** What some stored energy covers. Spelled as in a report. */
public enum EnergyScope {
    Node,
    CpuAndMemory,
    /** On nodes that have no whole-node reading, and whose GPUs are measured. */
    CpuMemoryAndGpus,
    /** Nothing but the GPUs had a reading. */
    Gpus,
    Mixed
}
