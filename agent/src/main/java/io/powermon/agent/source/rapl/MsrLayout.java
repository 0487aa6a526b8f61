package io.powermon.agent.source.rapl;

import io.powermon.agent.host.linux.Processor;
import io.powermon.energy.reading.SourceFault;
import java.util.OptionalLong;
import java.util.Set;

/** Where a processor keeps its RAPL counters, and what one count is worth. */
record MsrLayout(
        long unitsRegister,
        long packageRegister,
        OptionalLong dramRegister,
        boolean fixedDramUnit,
        boolean microjouleUnits) {
    /** Haswell-EP, Broadwell-EP, Skylake-SP, Xeon Phi and Ice Lake count DRAM in 2^-16 J, whatever the units say. */
    private static final Set<Integer> FIXED_DRAM_UNIT = Set.of(63, 79, 85, 87, 106, 108, 133);

    /** The kernel's own drivers disagree on Broadwell-D's DRAM unit by a factor of four, so its DRAM is left out. */
    private static final int BROADWELL_D = 86;

    /** Silvermont and Airmont count in 2^E microjoules. */
    private static final Set<Integer> MICROJOULE_UNITS = Set.of(55, 74, 76, 90);

    private static final int FIRST_ZEN_FAMILY = 0x17;

    static MsrLayout of(Processor processor) throws SourceFault {
        if (processor.vendor() == Processor.Vendor.AMD && processor.family() >= FIRST_ZEN_FAMILY) {
            return new MsrLayout(0xC0010299L, 0xC001029BL, OptionalLong.empty(), false, false);
        }
        if (processor.vendor() != Processor.Vendor.INTEL) {
            throw SourceFault.absent("only Intel and AMD Zen processors have RAPL registers");
        }
        int model = processor.family() == 6 ? processor.model() : -1;
        return new MsrLayout(
                0x606,
                0x611,
                model == BROADWELL_D ? OptionalLong.empty() : OptionalLong.of(0x619),
                FIXED_DRAM_UNIT.contains(model),
                MICROJOULE_UNITS.contains(model));
    }

    double packageMicrojoulesPerCount(long units) {
        int exponent = (int) (units >> 8) & 0x1F;
        return microjouleUnits ? Math.scalb(1.0, exponent) : Math.scalb(1e6, -exponent);
    }

    double dramMicrojoulesPerCount(long units) {
        return fixedDramUnit ? Math.scalb(1e6, -16) : packageMicrojoulesPerCount(units);
    }
}
