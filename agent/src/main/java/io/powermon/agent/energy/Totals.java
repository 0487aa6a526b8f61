package io.powermon.agent.energy;

/**
 * The node's three totals. They overlap, and are never added together.
 *
 * @param reported follows the source behind the reported watts, whichever that is at the time
 */
public record Totals(Total node, Total cpuAndMemory, Total reported) {
    public static final Totals ZERO = new Totals(Total.ZERO, Total.ZERO, Total.ZERO);
}
