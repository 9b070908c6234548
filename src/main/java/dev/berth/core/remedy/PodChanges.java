package dev.berth.core.remedy;

import dev.berth.core.decision.Figure;
import dev.berth.core.explain.Figures;
import dev.berth.core.explain.Phrases;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.Toleration;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Workload;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the workload's owner can change. Each applies to all its pods that wait. */
record PodChanges(Wait of) {
  private static final int MOST_PODS_IN_A_COMMAND = 8;
  private static final int MOST_PODS_CREATED = 5_000;
  private static final List<String> PLACEMENT_KEYS =
      List.of(Keys.MAX_PER_NODE, Keys.CARDINALITY, Keys.ISOLATED, Keys.WITHIN);

  /** Null removes the key. {@code why} goes on from the order. */
  Change set(String key, @Nullable String value, String why) {
    PodInfo pod = of.pod().info();
    boolean isName = PodKeys.isUsuallyALabel(key);
    boolean isLabel =
        pod.labels().containsKey(key) || (isName && !pod.annotations().containsKey(key));
    String place = isLabel ? "label" : "annotation";
    // The members of a gang must agree on its options, those that run too.
    Predicate<Pod> concerned = isName ? Pod::isWaiting : Pod::hasUnit;
    UnaryOperator<PodInfo> edit = each -> PodKeys.with(each, key, value);
    return new Change(
        (value == null
                ? "remove the %s %s".formatted(place, key)
                : "set the %s %s=%s".formatted(place, key, value))
            + why,
        command(
            isLabel ? "label" : "annotate",
            concerned,
            value == null ? List.of(key + "-") : List.of("--overwrite", key + "=" + value)),
        isName ? edits -> edits.editWaitingPods(edit) : edits -> edits.editPods(edit));
  }

  Ladder remove(String key, String why) {
    return PodKeys.valueOf(of.pod().info(), key) == null
        ? Ladder.NONE
        : Ladder.of(set(key, null, why));
  }

  Stream<Ladder> withoutPlacementKeys() {
    return Stream.concat(
        PLACEMENT_KEYS.stream().map(key -> remove(key, "")), Stream.of(withoutSegments()));
  }

  /** One key without the other would be invalid, and segments of one pod bind none. */
  private Ladder withoutSegments() {
    return PodKeys.valueOf(of.pod().info(), Keys.SEGMENT_SIZE) == null
        ? Ladder.NONE
        : Ladder.of(set(Keys.SEGMENT_SIZE, "1", ", if it can work without segments"));
  }

  Change tolerate(Taint taint) {
    String toleration = Kubectl.object(Map.of("key", taint.key(), "operator", "Exists"));
    List<String> patch =
        of.pod().constraints().tolerations().isEmpty()
            ? Kubectl.adding("/spec/tolerations", "[" + toleration + "]")
            : Kubectl.adding("/spec/tolerations/-", toleration);
    Toleration added = new Toleration(taint.key(), null, null);
    return new Change(
        "add a toleration for the taint " + taint,
        command("patch", Pod::isWaiting, patch),
        edits -> edits.editWaitingPods(constrained(rules -> rules.tolerating(added))));
  }

  Change withoutNodeSelectors() {
    return again(
        "without the node selector or affinity "
            + Phrases.listed(of.pod().constraints().nodeSelectors()),
        constrained(Constraints::onAnyNode));
  }

  Ladder withoutPeerRules() {
    Constraints rules = of.pod().constraints();
    return rules.equals(rules.besideAnyPod())
        ? Ladder.NONE
        : Ladder.of(
            again(
                "without its required pod affinity, anti-affinity, spread and host ports",
                constrained(Constraints::besideAnyPod)));
  }

  static Change mayEvict() {
    return again("without preemptionPolicy: Never", pod -> pod.withSpec(pod.spec().evicting()));
  }

  /** {@code most} has only the resources of which the pod asks for too much. */
  static Ladder askForAtMost(Map<String, Long> most) {
    if (most.isEmpty() || most.containsValue(0L)) {
      return Ladder.NONE;
    }
    Resources limits = Resources.of(most);
    return Ladder.of(
        again(
            "asking for at most " + limits + " in a pod",
            pod -> {
              Resources requests = pod.spec().requests();
              for (String name : limits.names()) {
                requests =
                    requests.minus(
                        Resources.of(name, Math.max(0, requests.get(name) - limits.get(name))));
              }
              return pod.withSpec(pod.spec().requesting(requests));
            }));
  }

  /** One rung for a smaller gang of like pods. */
  Ladder shrinkGangTo(int size) {
    return size < 1
            || !of.pod().membership().sizeSource().equals(Keys.MIN_PODS)
            || of.pod().options().minPods() == null
        ? Ladder.NONE
        : Ladder.of(
            set(Keys.MIN_PODS, Integer.toString(size), ", if it can work with so few pods"));
  }

  Stream<Ladder> completeGang() {
    Workload workload = of.unit().workload();
    // Where a member cannot start, the hint names it.
    if (workload.pods().stream().anyMatch(pod -> pod.isWaiting() && !pod.unit().isGang())) {
      return Stream.empty();
    }
    List<Figure> figures = of.refusal().steps().get(0).figures();
    int missing = (int) Figures.amountOf("missing", figures);
    PodInfo member = of.pod().info();
    Change create =
        new Change(
            "create %s of workload %s"
                .formatted(Figures.counted(missing, "more pod"), workload.key().name()),
            null,
            edits -> IntStream.range(0, missing).forEach(unused -> edits.addPodLike(member)));
    return Stream.of(
        missing > MOST_PODS_CREATED ? Ladder.NONE : Ladder.of(create),
        shrinkGangTo((int) Figures.amountOf("required", figures) - missing));
  }

  Ladder correctKeys() {
    PodInfo pod = of.pod().info();
    List<String> keys =
        Stream.concat(pod.annotations().keySet().stream(), pod.labels().keySet().stream())
            .filter(
                key ->
                    Pattern.compile("(^|; |the \\w+ )" + Pattern.quote(key) + " (is|must|and) ")
                        .matcher(of.refusal().detail())
                        .find())
            .distinct()
            .sorted()
            .toList();
    return keys.isEmpty()
        ? Ladder.NONE
        : Ladder.of(
            new Change(
                "correct or remove " + String.join(" and ", keys),
                null,
                edits ->
                    keys.forEach(
                        key ->
                            edits.editWaitingPods(
                                each -> each.withLabel(key, null).withAnnotation(key, null)))));
  }

  Change liftGates() {
    return new Change(
        "have the controller that owns the gate %s remove it".formatted(of.refusal().detail()),
        null,
        edits -> edits.editWaitingPods(pod -> pod.withSpec(pod.spec().withoutGates())));
  }

  Ladder provideClaims() {
    String namespace = of.pod().ref().namespace();
    List<String> names =
        of.ask().pods().stream()
            .flatMap(pod -> pod.constraints().claims().stream())
            .distinct()
            .filter(
                name -> {
                  ClaimInfo claim = of.state().claim(namespace, name);
                  return claim == null || claim.state() == ClaimInfo.State.UNUSABLE;
                })
            .toList();
    return names.isEmpty()
        ? Ladder.NONE
        : Ladder.of(
            new Change(
                "create the claim %s, or see its Events for why it is not bound"
                    .formatted(Phrases.listed(names)),
                null,
                edits ->
                    names.forEach(name -> edits.putClaim(ClaimInfo.assumed(namespace, name)))));
  }

  private static Change again(String how, UnaryOperator<PodInfo> edit) {
    return new Change("submit it again " + how, null, edits -> edits.recreatePods(edit));
  }

  private static UnaryOperator<PodInfo> constrained(UnaryOperator<Constraints> edit) {
    return pod -> pod.withSpec(pod.spec().with(edit.apply(pod.spec().constraints())));
  }

  private @Nullable String command(String verb, Predicate<Pod> concerned, List<String> rest) {
    List<String> names =
        of.unit().workload().pods().stream()
            .filter(concerned)
            .map(pod -> pod.ref().name())
            .sorted()
            .toList();
    return names.size() > MOST_PODS_IN_A_COMMAND
        ? null
        : Kubectl.of(
            Stream.of(List.of(verb, "pod", "-n", of.pod().ref().namespace()), names, rest)
                .flatMap(List::stream));
  }
}
