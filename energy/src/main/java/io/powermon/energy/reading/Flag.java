package io.powermon.energy.reading;

/** A doubt about a reading. It is used all the same, unless it stays below its parts. Spelled as in the status. */
public enum Flag {
    NotMeasuring("the BMC says that it is not measuring, as some firmware does with true values"),
    BelowRapl("it stays below the power of CPU and memory alone; compare it with a PDU"),
    BelowGpus("it stays below the power of its GPUs and CPUs; if it leaves GPUs out, set sources.gpu.nodeReading"),
    MissingGpus("GPU power is added to it, and some GPU has no reading"),
    Frozen("it stays the same while CPU power swings; the sensor may be dead"),
    Disputed("set sources.ipmi.mode to the one that matches a PDU");

    private final String explanation;

    Flag(String explanation) {
        this.explanation = explanation;
    }

    public String explanation() {
        return explanation;
    }
}
