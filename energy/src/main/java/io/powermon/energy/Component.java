package io.powermon.energy;

/** The part of a server that a reading measures. Spelled as in the status. */
public enum Component {
    Node,
    CpuAndMemory
}
