package io.powermon.agent.source.capture;

import io.powermon.agent.source.ipmi.Bmc;
import io.powermon.agent.source.ipmi.Reply;
import io.powermon.agent.source.ipmi.Request;
import io.powermon.energy.reading.SourceFault;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;

record TappedBmc(HardwareTap tap, Bmc bmc) implements Bmc {
    private static final HexFormat HEX = HexFormat.of();

    @Override
    public Session open() throws SourceFault {
        return new TappedSession(tap, tap.open("ipmi open", bmc::open));
    }

    private record TappedSession(HardwareTap tap, Optional<Session> session) implements Session {
        @Override
        public Reply ask(Request request) throws SourceFault {
            Request.Address to = request.to();
            String question = "ipmi %02x/%x/%x %02x %02x %s"
                    .formatted(
                            to.controller(),
                            to.channel(),
                            to.lun(),
                            request.netFn(),
                            request.command(),
                            HEX.formatHex(request.data()));
            return tap.ask(
                    question.strip(),
                    () -> HEX.formatHex(withoutSurplus(session.orElseThrow().ask(request), request)),
                    text -> new Reply(request, HEX.parseHex(text)));
        }

        /** Some BMCs send a whole record for its header, and a vendor's own record may hold a MAC address. */
        private static byte[] withoutSurplus(Reply reply, Request request) {
            return Arrays.copyOf(reply.slice(0, request.longestReply()), reply.length());
        }

        @Override
        public void yieldToOtherReaders() {
            session.ifPresent(Session::yieldToOtherReaders);
        }

        @Override
        public void close() {
            session.ifPresent(Session::close);
        }
    }
}
