package dev.berth.kube.actuator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.core.action.NodeWarning;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.WaitNotice;
import dev.berth.core.model.PodRef;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.metrics.Metrics.Write;
import io.fabric8.kubernetes.api.model.EventBuilder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.UUID;

/** The requests that write Events. */
final class PodEvents {
  private static final int LONGEST_MESSAGE = 1024;
  private static final String COMPONENT = "berth";

  private PodEvents() {}

  /** Of something that happened once. */
  static Request notice(Decision decision) {
    Outcome outcome = decision.outcome();
    String name = COMPONENT + "." + UUID.randomUUID();
    boolean goodNews = outcome == Outcome.EVICTING || outcome == Outcome.WOULD_EVICT;
    return new Request(
        Write.EVENT,
        eventsOf(decision.pod()),
        Request.CREATE,
        event(name, decision.pod(), decision.at(), decision.message())
            .withType(goodNews ? "Normal" : "Warning")
            .withAction(outcome.publicName())
            .withReason(
                outcome == Outcome.WARNED ? decision.reason().publicName() : outcome.publicName())
            .build());
  }

  /**
   * A pod has one Event for each reason, whichever replica writes it. Applying it brings it up to
   * date and renews its lifetime, or creates it if it has expired.
   */
  static Request waiting(PodRef pod, WaitNotice notice, Instant now) {
    Reason reason = notice.reason();
    String name =
        String.join(".", COMPONENT, pod.uid(), reason.publicName()).toLowerCase(Locale.ROOT);
    return new Request(
        Write.EVENT,
        "%s/%s?fieldManager=%s&force=true".formatted(eventsOf(pod), name, COMPONENT),
        Request.APPLY,
        event(name, pod, now, notice.message())
            .withType(reason == Reason.ROOM_ON_ITS_WAY ? "Normal" : "Warning")
            .withAction(Outcome.WAITING.publicName())
            .withReason(reason.publicName())
            .build());
  }

  /** Its name follows from its text, so that a new leader adds no second one. */
  static Request ofNode(NodeWarning warning, Instant now) {
    String name =
        COMPONENT
            + "."
            + UUID.nameUUIDFromBytes((warning.node() + " " + warning.message()).getBytes(UTF_8));
    // As with a kubelet's Events, the node's name stands for its UID, which kubectl expects.
    PodRef node = new PodRef("default", warning.node(), warning.node());
    return new Request(
        Write.EVENT,
        "%s/%s?fieldManager=%s&force=true".formatted(eventsOf(node), name, COMPONENT),
        Request.APPLY,
        event(name, node, now, warning.message())
            .editInvolvedObject()
            .withKind("Node")
            .withNamespace(null)
            .endInvolvedObject()
            .withType("Warning")
            .withAction(Outcome.WARNED.publicName())
            .withReason(warning.reason())
            .build());
  }

  private static String eventsOf(PodRef pod) {
    return "api/v1/namespaces/" + pod.namespace() + "/events";
  }

  private static EventBuilder event(String name, PodRef pod, Instant at, String message) {
    String time = at.truncatedTo(ChronoUnit.SECONDS).toString();
    return new EventBuilder()
        .withNewMetadata()
        .withName(name)
        .withNamespace(pod.namespace())
        .endMetadata()
        .withNewInvolvedObject()
        .withApiVersion("v1")
        .withKind("Pod")
        .withNamespace(pod.namespace())
        .withName(pod.name())
        .withUid(pod.uid())
        .endInvolvedObject()
        .withMessage(shortened(message))
        .withNewSource()
        .withComponent(COMPONENT)
        .endSource()
        .withReportingComponent(COMPONENT)
        .withFirstTimestamp(time)
        .withLastTimestamp(time)
        .withCount(1);
  }

  private static String shortened(String message) {
    return message.codePointCount(0, message.length()) <= LONGEST_MESSAGE
        ? message
        : message.substring(0, message.offsetByCodePoints(0, LONGEST_MESSAGE - 3)) + "...";
  }
}
