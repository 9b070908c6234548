package dev.berth.web.whatif;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Party;
import dev.berth.core.decision.Why;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.starts.ExpectedStarts;
import dev.berth.core.whatif.Forecast;
import dev.berth.core.whatif.WhatIf;
import dev.berth.web.api.Redaction;
import dev.berth.web.api.Viewer;
import dev.berth.web.api.WireStart;
import dev.berth.web.wire.CreditItem;
import dev.berth.web.wire.ReservationItem;
import dev.berth.web.wire.WhatIfAnswer;
import dev.berth.web.wire.WireAmounts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Puts a forecast on the wire, without the names of namespaces that the viewer may not see. */
final class Answers {
  private final Viewer viewer;
  private final Map<String, Boolean> visible = new HashMap<>();

  Answers(Viewer viewer) {
    this.viewer = viewer;
  }

  WhatIfAnswer of(Forecast forecast, ExpectedStarts starts, Instant at, List<String> remarks) {
    List<String> notes = new ArrayList<>(remarks);
    if (forecast.horizon().compareTo(WhatIf.HORIZON) < 0) {
      notes.add(
          "Time ran short, so this is only the next %d seconds"
              .formatted(forecast.horizon().toSeconds()));
    }
    if (forecast.mode() != Policy.Mode.ENFORCE) {
      notes.add(
          "Eviction is not enforced, so kube-scheduler may preempt pods of a lower priority, which"
              + " this does not show. To see what Berth would evict, add a SchedulingPolicy with"
              + " eviction.mode: Enforce");
    }
    return new WhatIfAnswer(
        at.toString(),
        forecast.horizon().toSeconds(),
        forecast.fates().stream().map(fate -> submitted(fate, starts)).toList(),
        forecast.victims().stream().map(this::eviction).toList(),
        forecast.shifts().stream().map(this::affected).toList(),
        forecast.queues().stream().map(this::queue).toList(),
        forecast.reservations().stream().map(ReservationItem::of).toList(),
        forecast.warnings().stream().map(this::warning).distinct().toList(),
        notes);
  }

  private WhatIfAnswer.Submitted submitted(Forecast.Fate fate, ExpectedStarts starts) {
    Why why = fate.waiting();
    PodRef waiting = fate.waitingPod();
    WireStart start =
        WireStart.of(waiting == null ? null : starts.of(waiting), new Redaction(viewer));
    return new WhatIfAnswer.Submitted(
        fate.id().kind(),
        fate.id().namespace(),
        fate.id().name(),
        fate.queue(),
        outcome(fate),
        fate.pods(),
        fate.running(),
        fate.kept(),
        fate.replaced(),
        fate.lastStart() == null ? null : fate.lastStart().toSeconds(),
        fate.seats().stream()
            .map(
                seat ->
                    new WhatIfAnswer.Seat(seat.node(), seat.rack(), seat.partition(), seat.pods()))
            .toList(),
        why == null || why.reason() == null ? null : why.reason().publicName(),
        why == null ? null : why.summary(),
        why == null || why.remedy().isEmpty() ? null : why.remedy(),
        start.time(),
        start.note(),
        start.waitsFor());
  }

  private static String outcome(Forecast.Fate fate) {
    if (!fate.managed()) {
      return "Unmanaged";
    }
    if (fate.pods() == 0) {
      return "NoPods";
    }
    if (fate.running() < fate.pods()) {
      return fate.running() == 0 ? "Waits" : "PartlyStarts";
    }
    return fate.lastStart() == null && fate.kept() == fate.pods() && fate.replaced() == 0
        ? "Unchanged"
        : "Starts";
  }

  private WhatIfAnswer.Eviction eviction(Forecast.Victim victim) {
    Decision decision = victim.decision();
    String namespace = decision.pod().namespace();
    Party asker = decision.counterpart();
    return new WhatIfAnswer.Eviction(
        shown(namespace, namespace),
        shown(namespace, decision.pod().name()),
        shown(namespace, decision.workloadName()),
        decision.queue(),
        victim.node(),
        decision.reason().publicName(),
        asker == null ? null : shown(asker.namespace(), asker.namespace() + "/" + asker.name()),
        victim.after().toSeconds(),
        victim.movesTo());
  }

  /** The words of another namespace's Event may quote its pod. */
  private WhatIfAnswer.Warning warning(Forecast.Warning warning) {
    String namespace = warning.namespace();
    return namespace == null
        ? new WhatIfAnswer.Warning(
            warning.kind(), null, warning.name(), warning.reason(), warning.message())
        : new WhatIfAnswer.Warning(
            warning.kind(),
            shown(namespace, namespace),
            shown(namespace, warning.name()),
            warning.reason(),
            shown(namespace, warning.message()));
  }

  private WhatIfAnswer.Affected affected(Forecast.Shift shift) {
    return new WhatIfAnswer.Affected(
        shown(shift.namespace(), shift.namespace()),
        shown(shift.namespace(), shift.name()),
        shift.queue(),
        shift.running(),
        shift.evictions());
  }

  private WhatIfAnswer.QueueChange queue(Forecast.QueueShift shift) {
    QueueReport with = shift.with();
    Stream<String> lost =
        with.lostNamespaces().entrySet().stream()
            .map(
                it ->
                    "namespace %s stays with the older queue %s"
                        .formatted(shown(it.getKey(), it.getKey()), it.getValue()));
    return new WhatIfAnswer.QueueChange(
        with.name(),
        shift.partition().equals(PartitionSpec.DEFAULT) ? null : shift.partition(),
        shift.without() == null ? null : figures(shift.without()),
        figures(with),
        Stream.of(lost, with.oversubscribed().stream(), with.unoffered().stream())
            .flatMap(it -> it)
            .toList());
  }

  private static WhatIfAnswer.Figures figures(QueueReport queue) {
    return new WhatIfAnswer.Figures(
        WireAmounts.of(queue.guarantee()),
        WireAmounts.of(queue.max()),
        WireAmounts.of(queue.usage()),
        queue.boundPods(),
        queue.waitingPods(),
        CreditItem.of(queue.place().credit()));
  }

  private String shown(String namespace, String name) {
    return visible.computeIfAbsent(namespace, viewer::maySee) ? name : Viewer.HIDDEN;
  }
}
