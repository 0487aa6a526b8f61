package io.powermon.agent.source.capture;

import io.powermon.agent.host.linux.DeviceGate;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.source.gpu.nvml.NvmlLibrary;
import io.powermon.agent.source.ipmi.Bmc;
import io.powermon.agent.source.rapl.Registers;
import io.powermon.capture.Answer;
import io.powermon.capture.Tap;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Records or replays the hardware. In a replay, what it wraps is never called. */
public final class HardwareTap {
    private final Tap tap;
    private final UnaryOperator<String> withUsualPaths;

    /** {@code withUsualPaths} takes the user's own folders out of a question or a reason. */
    public HardwareTap(Tap tap, UnaryOperator<String> withUsualPaths) {
        this.tap = tap;
        this.withUsualPaths = withUsualPaths;
    }

    public Host on(Host host) {
        return new Host(host.root(), new TappedFiles(this, host.files()));
    }

    public Bmc on(Bmc bmc) {
        return new TappedBmc(this, bmc);
    }

    public Registers on(Registers registers) {
        return new TappedRegisters(this, registers);
    }

    public NvmlLibrary.Loader on(NvmlLibrary.Loader loader) {
        return new TappedNvml(this, loader);
    }

    public DeviceGate on(DeviceGate gate) {
        return () -> open("count own handles", () -> {
            gate.admit();
            return gate;
        });
    }

    /** A recording parses its own answer too, so that it goes on with just what a replay will have. */
    <T> T ask(String question, SourceFault.Read<String> device, Function<String, T> parse) throws SourceFault {
        String asked = withUsualPaths.apply(question);
        Answer answer = tap.ask(asked, () -> {
            try {
                return Answer.of(SourceFault.guarded(device));
            } catch (SourceFault fault) {
                return new Answer(withUsualPaths.apply(fault.reason()), fault.state() + " " + fault.kind());
            }
        });
        try {
            if (answer.fault() == null) {
                return parse.apply(answer.text());
            }
            if (answer.isHung()) {
                throw new SourceFault(SourceState.Failing, SourceFault.Kind.TIMEOUT, answer.text());
            }
            String[] names = answer.fault().split(" ", 2);
            throw names.length == 2
                    ? new SourceFault(SourceState.valueOf(names[0]), SourceFault.Kind.valueOf(names[1]), answer.text())
                    : SourceFault.failing(answer.text());
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw SourceFault.failing(asked + ": the capture's answer is damaged");
        }
    }

    /** Returns what was opened, which is nothing in a replay. */
    <T> Optional<T> open(String question, SourceFault.Read<T> device) throws SourceFault {
        var opened = new AtomicReference<T>();
        SourceFault.Read<String> open = () -> {
            opened.set(device.get());
            return "";
        };
        return ask(question, open, nothing -> Optional.ofNullable(opened.get()));
    }
}
