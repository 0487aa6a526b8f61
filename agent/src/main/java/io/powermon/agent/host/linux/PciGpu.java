package io.powermon.agent.host.linux;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A GPU or another accelerator on the PCI bus. Nothing here wakes it.
 *
 * @param vga it is a plain display controller, as a workstation card or an APU is
 */
public record PciGpu(Path folder, Vendor vendor, boolean vga) {
    private static final Pattern ADDRESS = Pattern.compile("[\\p{XDigit}:.]+");
    private static final Pattern HWMON = Pattern.compile("hwmon\\d+");
    private static final String INTEGRATED_INTEL = "0000:00:02.0";

    public enum Vendor {
        NVIDIA,
        AMD,
        INTEL,
        OTHER
    }

    /** By address. A bus that cannot be read has none. */
    public static List<PciGpu> allOn(Host host) {
        List<PciGpu> gpus = new ArrayList<>();
        for (Path folder : Host.optionalList(host.resolve("sys/bus/pci/devices"), ADDRESS)) {
            String kind = Host.optionalText(folder.resolve("class")).orElse("");
            if (kind.startsWith("0x03") || kind.startsWith("0x1200")) {
                var device = new PciGpu(folder, vendorOf(folder), kind.startsWith("0x0300"));
                if (device.isGpu()) {
                    gpus.add(device);
                }
            }
        }
        return gpus;
    }

    private static Vendor vendorOf(Path folder) {
        return switch (Host.optionalText(folder.resolve("vendor")).orElse("")) {
            case "0x10de" -> Vendor.NVIDIA;
            case "0x1002" -> Vendor.AMD;
            case "0x8086" -> Vendor.INTEL;
            default -> Vendor.OTHER;
        };
    }

    private boolean isGpu() {
        // A virtual function is a part of another device, and RAPL's package holds an integrated Intel GPU.
        if (Files.exists(folder.resolve("physfn"))
                || (vendor == Vendor.INTEL && address().equals(INTEGRATED_INTEL))) {
            return false;
        }
        // A plain VGA controller with no meter is the BMC's.
        return !vga || vendor == Vendor.NVIDIA || (vendor != Vendor.OTHER && !hwmons().isEmpty());
    }

    /** Such as {@code 0000:3b:00.0}. */
    public String address() {
        return Host.name(folder);
    }

    public boolean isAsleep() {
        return Host.optionalText(folder.resolve("power/runtime_status"))
                .orElse("")
                .startsWith("suspend");
    }

    public List<Path> hwmons() {
        return Host.optionalList(folder.resolve("hwmon"), HWMON);
    }
}
