package io.powermon.api;

/** What a reading covers. RAPL sees only part of a server, so the two never mix silently. */
public enum Scope {
    Node,
    CpuAndMemory,
    /** A sum over nodes of both kinds. One node is never mixed. */
    Mixed
}
