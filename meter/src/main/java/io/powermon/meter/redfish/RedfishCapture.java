package io.powermon.meter.redfish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.powermon.capture.Recorder;
import io.powermon.capture.Replay;
import io.powermon.meter.device.CapturedAnswers;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.secret.Destination;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Records or replays a first poll, with its discovery. An answer is the resource's path after redirects, a space, and
 * its JSON. Logins lie below this, and are never in a capture.
 */
public final class RedfishCapture {
    private final RedfishTarget target;
    private final RedfishReader reader;
    private final RedfishRedactor redactor = new RedfishRedactor();

    public RedfishCapture(RedfishTarget target) throws MeterFault {
        this.target = target;
        // One poll has no use for a clock.
        reader = new RedfishReader(target, Limits.USUAL, () -> 0);
    }

    /** As a replay must be given it. */
    public RedfishTarget redactedTarget() {
        return new RedfishTarget(
                target.kind(),
                target.path() == null ? null : redactor.path(target.path()),
                target.uuid() == null ? null : redactor.uuid(target.uuid()),
                false);
    }

    public Sample record(Destination device, RedfishSession session, Recorder recorder) throws MeterFault {
        try (var service = new HttpsService(device, session, target.usesSession(), Limits.USUAL)) {
            return discover(path -> CapturedAnswers.record(
                    recorder,
                    "GET " + redactor.path(path),
                    () -> service.get(path),
                    resource -> redactor.path(resource.path()) + " " + redactor.json(resource)));
        }
    }

    public Sample replay(Replay replay) throws MeterFault {
        var requests = new AtomicInteger();
        return discover(path -> {
            String question = "GET " + path;
            String[] answer =
                    CapturedAnswers.text(question, replay.answer(question)).split(" ", 2);
            if (answer.length < 2 || requests.incrementAndGet() > Limits.REQUESTS) {
                throw new MeterFault(Cause.BadReply, question + ": the capture is damaged");
            }
            String at = Links.resolve(answer[0], path, Links.NO_ORIGIN);
            return new Resource(at, HttpReply.json(answer[1].getBytes(UTF_8), at), Links.NO_ORIGIN);
        });
    }

    private Sample discover(RedfishClient.Service service) throws MeterFault {
        return reader.discover(new RedfishClient(service), 0);
    }
}
