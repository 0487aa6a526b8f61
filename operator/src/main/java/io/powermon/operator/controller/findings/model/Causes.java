package io.powermon.operator.controller.findings.model;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.powermon.operator.controller.findings.model.Finding.Kind;
import io.powermon.operator.controller.findings.model.Finding.Topic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Groups problems by cause. Two have one cause if they have one reason, and differ only in figures and names. */
final class Causes {
    /** For each reason. It bounds the findings, whatever agents and kubelets have to say. */
    private static final int MOST_WORDINGS = 5;

    /** A long message has been cut, at a place that depends on its figures. */
    private static final int COMPARED_CHARACTERS = 400;

    private static final Comparator<Finding> LARGEST_FIRST = comparing(Finding::topic)
            .thenComparing(finding -> -finding.names().size())
            .thenComparing(finding -> finding.names().get(0))
            .thenComparing(Finding::id);

    private record Reason(Topic topic, Kind kind, String name) {}

    private final Set<String> knownNames;

    /** The messages by reason, wording and name. */
    private final Map<Reason, Map<String, NavigableMap<String, String>>> messages = new HashMap<>();

    /** A name with a digit or a slash in it need not be among {@code knownNames}. */
    Causes(Set<String> knownNames) {
        this.knownNames = knownNames;
    }

    void add(Topic topic, Kind kind, String name, String reason, String message) {
        messages.computeIfAbsent(new Reason(topic, kind, reason), any -> new HashMap<>())
                .computeIfAbsent(wordingOf(message), any -> new TreeMap<>())
                .putIfAbsent(name, message);
    }

    boolean hasOfNodes(String reason, String message) {
        String wording = wordingOf(message);
        return messages.entrySet().stream()
                .anyMatch(entry -> entry.getKey().kind == Kind.NODE
                        && entry.getKey().name.equals(reason)
                        && entry.getValue().containsKey(wording));
    }

    /** By topic, and the largest first. */
    List<Finding> findings() {
        List<Finding> all = new ArrayList<>();
        messages.forEach((reason, byWording) -> {
            List<String> wordings = byWording.keySet().stream()
                    .sorted(comparing((String wording) ->
                                    -requireNonNull(byWording.get(wording)).size())
                            .thenComparing(Comparator.naturalOrder()))
                    .toList();
            int apart = wordings.size() > MOST_WORDINGS ? MOST_WORDINGS - 1 : wordings.size();
            NavigableMap<String, String> rest = new TreeMap<>();
            for (int rank = 0; rank < wordings.size(); rank++) {
                NavigableMap<String, String> byName = requireNonNull(byWording.get(wordings.get(rank)));
                if (rank < apart) {
                    all.add(finding(reason, wordings.get(rank), byName, ""));
                } else {
                    rest.putAll(byName);
                }
            }
            if (!rest.isEmpty()) {
                all.add(finding(reason, "", rest, (wordings.size() - apart) + " other causes, such as "));
            }
        });
        all.sort(LARGEST_FIRST);
        return all;
    }

    private static Finding finding(Reason reason, String wording, NavigableMap<String, String> byName, String intro) {
        Map.Entry<String, String> first = byName.firstEntry();
        boolean alike = byName.values().stream().allMatch(first.getValue()::equals);
        return new Finding(
                Integer.toHexString((reason + wording).hashCode()),
                reason.topic,
                reason.name,
                reason.kind,
                List.copyOf(byName.keySet()),
                intro + (alike ? "" : first.getKey() + ": ") + first.getValue());
    }

    /** The words of a message, without its figures and names. */
    private String wordingOf(String message) {
        var wording = new StringBuilder();
        for (int start = 0, end; start < message.length() && wording.length() < COMPARED_CHARACTERS; start = end + 1) {
            boolean varies = false;
            for (end = start; end < message.length() && isInWord(message, end); end++) {
                varies |= Character.isDigit(message.charAt(end)) || message.charAt(end) == '/';
            }
            if (!varies && end > start && !knownNames.contains(message.substring(start, end))) {
                wording.append(message, start, end).append(' ');
            }
        }
        return wording.toString();
    }

    /** A host name, a path or a PCI address is one word. */
    private static boolean isInWord(String message, int at) {
        return Character.isLetterOrDigit(message.charAt(at))
                || ("-.:/".indexOf(message.charAt(at)) >= 0
                        && at + 1 < message.length()
                        && Character.isLetterOrDigit(message.charAt(at + 1)));
    }
}
