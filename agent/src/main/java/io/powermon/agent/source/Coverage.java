package io.powermon.agent.source;

/** How much of a server a source sees. Spelled as in the status. */
public enum Coverage {
    Node,
    CpuAndMemory
}
