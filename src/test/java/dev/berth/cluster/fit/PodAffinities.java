package dev.berth.cluster.fit;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodAffinityBuilder;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import io.fabric8.kubernetes.api.model.PodAntiAffinityBuilder;
import java.util.List;

/** Required pod affinity and anti-affinity, of probes and of residents. */
record PodAffinities(Draw draw, int minorVersion) implements Aspect {
  @Override
  public void vary(Pod pod) {
    boolean isProbe = Aspect.isProbe(pod);
    if (draw.percent(isProbe ? 25 : 5)) {
      Aspect.affinityOf(pod)
          .setPodAffinity(
              new PodAffinityBuilder()
                  .withRequiredDuringSchedulingIgnoredDuringExecution(terms(isProbe))
                  .build());
    }
    if (draw.percent(isProbe ? 25 : 8)) {
      Aspect.affinityOf(pod)
          .setPodAntiAffinity(
              new PodAntiAffinityBuilder()
                  .withRequiredDuringSchedulingIgnoredDuringExecution(terms(isProbe))
                  .build());
    }
  }

  private List<PodAffinityTerm> terms(boolean ofProbe) {
    return draw.several(1, draw.percent(30) ? 3 : 1, () -> term(ofProbe));
  }

  private PodAffinityTerm term(boolean ofProbe) {
    PodAffinityTerm term = new PodAffinityTerm();
    term.setTopologyKey(Labels.topologyKey(draw));
    term.setLabelSelector(Labels.podSelector(draw));
    if (draw.percent(20)) {
      term.setNamespaces(draw.several(1, 2, () -> draw.oneOf("red", "green", "blue", "absent")));
    }
    if (draw.percent(25)) {
      term.setNamespaceSelector(namespaceSelector(ofProbe));
    }
    if (term.getLabelSelector() != null && draw.percent(30)) {
      (draw.percent(60) ? term.getMatchLabelKeys() : term.getMismatchLabelKeys()).add("revision");
    }
    return term;
  }

  private LabelSelector namespaceSelector(boolean ofProbe) {
    String operator = draw.oneOf("In", "Exists", "NotIn", "DoesNotExist", null);
    // From 1.34 kube-scheduler misreads these in the pod that it schedules. FitIT has that case.
    if (operator == null || (operator.contains("Not") && ofProbe && minorVersion >= 34)) {
      return new LabelSelector();
    }
    return new LabelSelectorBuilder()
        .addNewMatchExpression()
        .withKey("team")
        .withOperator(operator)
        .withValues(operator.endsWith("In") ? List.of(draw.oneOf("a", "b")) : List.of())
        .endMatchExpression()
        .build();
  }
}
