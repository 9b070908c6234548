package dev.berth.bench;

import dev.berth.core.model.Keys;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.WeightedPodAffinityTerm;
import io.fabric8.kubernetes.api.model.WeightedPodAffinityTermBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** What keeps Berth's planner or kube-scheduler busiest, of all that a tenant may submit. */
final class CostlyPods {
  private static final String HOSTNAME = "kubernetes.io/hostname";

  private CostlyPods() {}

  /** Each under its title. They leave room for other pods on some nodes. */
  static Map<String, List<Pod>> of(Settings settings) {
    int rack = Settings.RACK_SIZE;
    Map<String, String> inARack = Map.of(Keys.WITHIN, "rack");
    Map<String, List<Pod>> inputs = new LinkedHashMap<>();
    inputs.put(
        "a pod too many for a rack",
        gangs("over", 10, rack + 1, inARack, i -> i == 0 ? 32_000 : 40_000));
    inputs.put(
        "many sizes for a rack", gangs("sizes", 5, 2 * rack + 1, inARack, i -> 21_400 + 10 * i));
    inputs.put(
        "cardinality",
        gangs(
            "ruled",
            2,
            Math.min(256, settings.nodes() / 4),
            Map.of(Keys.CARDINALITY, "rack >= 7 and rack <= 15"),
            i -> 100 + 100 * (i % 2)));
    List<Pod> neverWhole = gangs("short", 8, 64, Map.of(), i -> 100);
    neverWhole.removeIf(pod -> pod.getMetadata().getName().endsWith("-0"));
    inputs.put("gangs that stay short", neverWhole);
    inputs.put("a gang that fits", gangs("fits", 1, settings.nodes(), Map.of(), i -> 100));
    inputs.put(
        "single pods that fit",
        IntStream.range(0, settings.nodes()).mapToObj(i -> sized("single-" + i, 100)).toList());
    List<Pod> apart = gangs("apart", 2, settings.nodes() * 3 / 5, Map.of(), i -> 100);
    apart.forEach(
        pod ->
            pod.getSpec()
                .setAffinity(
                    new AffinityBuilder()
                        .withNewPodAntiAffinity()
                        .addNewRequiredDuringSchedulingIgnoredDuringExecution()
                        .withTopologyKey(HOSTNAME)
                        .withNewLabelSelector()
                        .endLabelSelector()
                        .endRequiredDuringSchedulingIgnoredDuringExecution()
                        .endPodAntiAffinity()
                        .build()));
    inputs.put("anti-affinity", apart);
    inputs.put("a preference to be apart", preferringToBeApart(settings.nodes() / 2, 1));
    inputs.put("200 such preferences", preferringToBeApart(settings.nodes() / 4, 200));
    inputs.put(
        "unlike pods that fit nowhere",
        IntStream.range(0, settings.nodes())
            .mapToObj(i -> sized("unlike-" + i, 1_000 * Settings.NODE_CORES + 1 + i))
            .toList());
    return inputs;
  }

  private static List<Pod> preferringToBeApart(int pods, int terms) {
    WeightedPodAffinityTerm term =
        new WeightedPodAffinityTermBuilder()
            .withWeight(1)
            .withNewPodAffinityTerm()
            .withTopologyKey(HOSTNAME)
            .withNewLabelSelector()
            .endLabelSelector()
            .endPodAffinityTerm()
            .build();
    Affinity apart =
        new AffinityBuilder()
            .withNewPodAntiAffinity()
            .withPreferredDuringSchedulingIgnoredDuringExecution(Collections.nCopies(terms, term))
            .endPodAntiAffinity()
            .build();
    List<Pod> all = IntStream.range(0, pods).mapToObj(i -> sized("wishful-" + i, 100)).toList();
    all.forEach(pod -> pod.getSpec().setAffinity(apart));
    return all;
  }

  private static List<Pod> gangs(
      String stem, int count, int size, Map<String, String> options, IntUnaryOperator millicores) {
    List<Pod> pods = new ArrayList<>();
    for (int gang = 0; gang < count; gang++) {
      for (int member = 0; member < size; member++) {
        pods.add(
            new PodBuilder(sized(stem + "-" + gang + "-" + member, millicores.applyAsInt(member)))
                .editMetadata()
                .addToLabels(Keys.WORKLOAD, stem + "-" + gang)
                .addToAnnotations(options)
                .addToAnnotations(Keys.MIN_PODS, Integer.toString(size))
                .endMetadata()
                .build());
      }
    }
    return pods;
  }

  private static Pod sized(String name, int millicores) {
    Pod pod = BenchPods.template(name, Contender.BERTH);
    pod.getSpec()
        .getContainers()
        .get(0)
        .getResources()
        .setRequests(Map.of("cpu", new Quantity(millicores + "m")));
    return pod;
  }
}
