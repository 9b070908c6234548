package dev.berth.kube.translate;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.Constraints.HostPort;
import dev.berth.core.model.Constraints.PeerTerm;
import dev.berth.core.model.Constraints.PodSelector;
import dev.berth.core.model.Constraints.Preference;
import dev.berth.core.model.Constraints.Spread;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Requirement.Operator;
import dev.berth.core.model.Toleration;
import dev.berth.kube.translate.fields.Fields;
import dev.berth.kube.translate.fields.Selectors;
import dev.berth.kube.translate.storage.PodMounts;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodAffinity;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import io.fabric8.kubernetes.api.model.PodAntiAffinity;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.WeightedPodAffinityTerm;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what one pod demands of its node. */
final class PodConstraints {
  private static final Affinity NO_AFFINITY = new Affinity();

  private final ObjectMeta metadata;
  private final PodSpec spec;
  private final Map<String, String> labels;

  PodConstraints(Pod pod) {
    this.metadata = pod.getMetadata();
    this.spec = pod.getSpec();
    this.labels = Fields.orEmpty(metadata.getLabels());
  }

  Constraints read() {
    Affinity affinity = requireNonNullElse(spec.getAffinity(), NO_AFFINITY);
    NodeAffinity nodes =
        Objects.requireNonNullElseGet(affinity.getNodeAffinity(), NodeAffinity::new);
    PodAffinity near = Objects.requireNonNullElseGet(affinity.getPodAffinity(), PodAffinity::new);
    PodAntiAffinity apart =
        Objects.requireNonNullElseGet(affinity.getPodAntiAffinity(), PodAntiAffinity::new);
    List<TopologySpreadConstraint> spread = Fields.orEmpty(spec.getTopologySpreadConstraints());
    return new Constraints(
        nodeSelectors(nodes),
        Fields.orEmpty(spec.getTolerations()).stream().map(PodConstraints::toleration).toList(),
        hostPorts(),
        claims(),
        peerTerms(near.getRequiredDuringSchedulingIgnoredDuringExecution()),
        peerTerms(apart.getRequiredDuringSchedulingIgnoredDuringExecution()),
        spread.stream().filter(PodConstraints::isHard).map(this::spread).toList(),
        Fields.orEmpty(nodes.getPreferredDuringSchedulingIgnoredDuringExecution()).stream()
            .map(wish -> new Preference(wish.getWeight(), Selectors.term(wish.getPreference())))
            .toList(),
        sizeOfPeerWishes(near, apart, spread),
        PodMounts.of(metadata.getName(), Fields.orEmpty(spec.getVolumes())),
        List.copyOf(
            Fields.orEmpty(spec.getResourceClaims()).stream()
                .map(PodConstraints::deviceClaim)
                .toList()));
  }

  private static Constraints.DeviceClaim deviceClaim(PodResourceClaim claim) {
    String template = claim.getResourceClaimTemplateName();
    return new Constraints.DeviceClaim(
        claim.getName(),
        requireNonNullElse(template == null ? claim.getResourceClaimName() : template, ""),
        template != null);
  }

  private int sizeOfPeerWishes(
      PodAffinity near, PodAntiAffinity apart, List<TopologySpreadConstraint> spread) {
    List<PodAffinityTerm> preferred =
        Stream.of(
                near.getPreferredDuringSchedulingIgnoredDuringExecution(),
                apart.getPreferredDuringSchedulingIgnoredDuringExecution())
            .flatMap(terms -> Fields.orEmpty(terms).stream())
            .map(WeightedPodAffinityTerm::getPodAffinityTerm)
            .toList();
    return Stream.concat(
            peerTerms(preferred).stream().map(PeerTerm::pods),
            spread.stream().filter(rule -> !isHard(rule)).map(rule -> spread(rule).pods()))
        .mapToInt(PodSelector::size)
        .sum();
  }

  private List<NodeSelector> nodeSelectors(NodeAffinity affinity) {
    List<NodeSelector> selectors = new ArrayList<>();
    if (!Fields.orEmpty(spec.getNodeSelector()).isEmpty()) {
      selectors.add(NodeSelector.of(Selectors.exactly(spec.getNodeSelector())));
    }
    if (affinity.getRequiredDuringSchedulingIgnoredDuringExecution() != null) {
      selectors.add(Selectors.nodes(affinity.getRequiredDuringSchedulingIgnoredDuringExecution()));
    }
    return List.copyOf(selectors);
  }

  private static Toleration toleration(io.fabric8.kubernetes.api.model.Toleration toleration) {
    String operator = Fields.textOrNull(toleration.getOperator());
    String effect = Fields.textOrNull(toleration.getEffect());
    // Any other operator counts as Exists: kube-scheduler stays the judge.
    boolean byValue = operator == null || operator.equals("Equal");
    return new Toleration(
        Fields.textOrNull(toleration.getKey()),
        byValue ? requireNonNullElse(toleration.getValue(), "") : null,
        effect == null ? null : Nodes.effect(effect));
  }

  private List<HostPort> hostPorts() {
    return Stream.concat(
            Fields.orEmpty(spec.getInitContainers()).stream().filter(EffectiveRequest::isSidecar),
            Fields.orEmpty(spec.getContainers()).stream())
        .flatMap(container -> Fields.orEmpty(container.getPorts()).stream())
        .filter(port -> port.getHostPort() != null && port.getHostPort() > 0)
        .map(
            port ->
                new HostPort(
                    requireNonNullElse(Fields.textOrNull(port.getHostIP()), HostPort.ANY_ADDRESS),
                    requireNonNullElse(Fields.textOrNull(port.getProtocol()), "TCP"),
                    port.getHostPort()))
        .toList();
  }

  private List<String> claims() {
    List<String> claims = new ArrayList<>();
    for (Volume volume : Fields.orEmpty(spec.getVolumes())) {
      if (volume.getPersistentVolumeClaim() != null) {
        claims.add(volume.getPersistentVolumeClaim().getClaimName());
      } else if (volume.getEphemeral() != null) {
        claims.add(metadata.getName() + "-" + volume.getName());
      }
    }
    return List.copyOf(claims);
  }

  private List<PeerTerm> peerTerms(@Nullable List<PodAffinityTerm> terms) {
    return Fields.orEmpty(terms).stream().map(this::peerTerm).toList();
  }

  private PeerTerm peerTerm(PodAffinityTerm term) {
    LabelSelector peers = Selectors.labels(term.getLabelSelector());
    // The API server does this once, as it stores the pod, and a later label changes nothing.
    if (metadata.getResourceVersion() == null) {
      peers = Selectors.withOwnLabels(peers, term.getMatchLabelKeys(), Operator.IN, labels);
      peers = Selectors.withOwnLabels(peers, term.getMismatchLabelKeys(), Operator.NOT_IN, labels);
    }
    List<String> namespaces = List.copyOf(Fields.orEmpty(term.getNamespaces()));
    PodSelector pods =
        namespaces.isEmpty() && term.getNamespaceSelector() == null
            ? PodSelector.inNamespace(metadata.getNamespace(), peers)
            : new PodSelector(peers, namespaces, Selectors.labels(term.getNamespaceSelector()));
    return new PeerTerm(pods, term.getTopologyKey());
  }

  private static boolean isHard(TopologySpreadConstraint constraint) {
    return !"ScheduleAnyway".equals(constraint.getWhenUnsatisfiable());
  }

  /** Here kube-scheduler adds the pod's present labels, beside any that the API server added. */
  private Spread spread(TopologySpreadConstraint constraint) {
    LabelSelector peers =
        Selectors.withOwnLabels(
            Selectors.labels(constraint.getLabelSelector()),
            constraint.getMatchLabelKeys(),
            Operator.IN,
            labels);
    return new Spread(
        // Here alone, kube-scheduler counts no pod for an empty selector.
        PodSelector.inNamespace(
            metadata.getNamespace(),
            peers.requirements().isEmpty() ? LabelSelector.NOTHING : peers),
        constraint.getTopologyKey(),
        constraint.getMaxSkew(),
        requireNonNullElse(constraint.getMinDomains(), 1),
        !"Ignore".equals(constraint.getNodeAffinityPolicy()),
        "Honor".equals(constraint.getNodeTaintsPolicy()));
  }
}
