package io.powermon.energy.reading;

/** Spelled as in the status. */
public enum SourceState {
    Working,
    /** Not read, because a better source works. */
    Standby,
    /** No result yet. A counter needs two reads. */
    Starting,
    Absent,
    Unsupported,
    Denied,
    Busy,
    Failing,
    Disabled
}
