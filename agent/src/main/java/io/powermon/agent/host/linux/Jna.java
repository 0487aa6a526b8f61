package io.powermon.agent.host.linux;

/** The setting that JNA needs before it loads any library. */
public final class Jna {
    private Jna() {}

    /** Unless its search path is set, JNA runs ldconfig as a subprocess to find one. */
    public static void preventSubprocess() {
        System.getProperties().putIfAbsent("jna.platform.library.path", "");
    }
}
