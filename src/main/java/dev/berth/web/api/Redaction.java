package dev.berth.web.api;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Party;
import dev.berth.core.decision.Step;
import dev.berth.web.wire.Counterpart;
import dev.berth.web.wire.DecisionItem;
import dev.berth.web.wire.TreeStep;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts explanations into wire form for one request, without the names that it may not see. */
public final class Redaction {
  private final Viewer viewer;
  private final boolean seesAll;
  private final Map<String, Boolean> answers = new HashMap<>();

  public Redaction(Viewer viewer) {
    this.viewer = viewer;
    seesAll = viewer.seesAll();
  }

  public boolean seesAll() {
    return seesAll;
  }

  public boolean maySee(String namespace) {
    return seesAll || answers.computeIfAbsent(namespace, viewer::maySee);
  }

  public TreeStep tree(Step step) {
    String namespace = step.namespace();
    boolean shown = namespace == null || maySee(namespace);
    return new TreeStep(
        step.kind().publicName(),
        shown ? step.name() : Viewer.HIDDEN,
        shown ? namespace : null,
        step.state().publicName(),
        step.diagnostic(),
        step.figures().stream()
            .map(figure -> new TreeStep.Figure(figure.name(), figure.resource(), figure.value()))
            .toList(),
        step.count(),
        step.nodes(),
        step.children().stream().map(this::tree).toList());
  }

  public @Nullable Counterpart counterpart(@Nullable Party party) {
    if (party == null) {
      return null;
    }
    return maySee(party.namespace())
        ? new Counterpart(party.kind(), party.namespace(), party.name(), party.queue())
        : new Counterpart(party.kind(), null, Viewer.HIDDEN, party.queue());
  }

  /** What is wrong with a Queue or the policy. The words may name any namespace. */
  public String problem(String problem) {
    return seesAll ? problem : "its spec is invalid, and its Ready condition says why";
  }

  /** Null for none. The words may name any namespace. */
  public @Nullable List<String> recordProblems(List<String> problems) {
    if (problems.isEmpty()) {
      return null;
    }
    return seesAll ? problems : List.of("Berth cannot keep all of its records");
  }

  /** For a decision whose own namespace may be seen. */
  public DecisionItem decision(Decision decision, boolean withTree) {
    return new DecisionItem(
        decision.id(),
        decision.at().toString(),
        decision.pod().namespace(),
        decision.pod().name(),
        decision.pod().uid(),
        decision.queue(),
        decision.workloadName(),
        decision.outcome().publicName(),
        decision.reason().publicName(),
        decision.summary(),
        decision.node(),
        counterpart(decision.counterpart()),
        unlessEmpty(decision.remedy()),
        withTree ? tree(decision.tree()) : null);
  }

  public static @Nullable String unlessEmpty(String text) {
    return text.isEmpty() ? null : text;
  }
}
