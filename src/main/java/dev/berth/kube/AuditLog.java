package dev.berth.kube;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Party;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import java.util.List;
import org.jboss.logging.Logger;

/** One line of JSON for each pod that Berth evicts or ends, or would evict in Observe mode. */
final class AuditLog {
  private static final Logger LOG = Logger.getLogger("dev.berth.audit");

  private AuditLog() {}

  static void write(Decision decision) {
    if (decision.outcome() == Outcome.EVICTED
        || decision.outcome() == Outcome.WOULD_BE_EVICTED
        || decision.reason() == Reason.TIME_LIMIT_REACHED) {
      LOG.info(lineOf(decision));
    }
  }

  private static String lineOf(Decision decision) {
    ObjectNode line =
        JsonNodeFactory.instance
            .objectNode()
            .put("audit", decision.outcome().publicName())
            .put("time", decision.at().toString())
            .put("decision", decision.id())
            .put("rule", decision.reason().publicName())
            .put("message", decision.message());
    line.putObject("victim")
        .put("namespace", decision.pod().namespace())
        .put("name", decision.pod().name())
        .put("uid", decision.pod().uid())
        .put("workload", decision.workloadName())
        .put("node", decision.node())
        .set("queue", queue(decision.queue(), queueFigures(Step.Kind.VICTIM, decision)));
    Party asker = decision.counterpart();
    if (asker != null) {
      line.putObject("asker")
          .put("kind", asker.kind())
          .put("namespace", asker.namespace())
          .put("name", asker.name())
          .set("queue", queue(asker.queue(), queueFigures(Step.Kind.ASKER, decision)));
    }
    return line.toString();
  }

  /** An eviction with no asker has no sides, and only the victim's queue. */
  private static List<Figure> queueFigures(Step.Kind side, Decision decision) {
    return decision.grounds().steps().stream()
        .flatMap(Step::walk)
        .filter(step -> step.kind() == side)
        .flatMap(Step::walk)
        .filter(step -> step.kind() == Step.Kind.QUEUE)
        .map(Step::figures)
        .findFirst()
        .orElse(side == Step.Kind.VICTIM ? decision.grounds().queue() : List.of());
  }

  private static ObjectNode queue(String name, List<Figure> figures) {
    ObjectNode queue = JsonNodeFactory.instance.objectNode().put("name", name);
    for (Figure figure : figures) {
      if (figure.resource() == null) {
        queue.put(figure.name(), figure.value());
      } else {
        queue.withObjectProperty(figure.name()).put(figure.resource(), figure.value());
      }
    }
    return queue;
  }
}
