package dev.berth.web.whatif;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodSpec;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Toleration;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.whatif.Proposal;
import dev.berth.core.whatif.Submission;
import dev.berth.kube.translate.fields.Quantities;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.Parameters;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Job that is described only by its size, for asking whom it would evict.
 *
 * @param each what one pod requests
 * @param pods how many must start together
 * @param tolerations the keys of the taints that it tolerates, besides its resources' names
 */
record Request(
    String queue, Resources each, int pods, @Nullable String partition, List<String> tolerations) {
  /** No real Job can have this name, so the request replaces none. */
  private static final String NAME = "(request)";

  private static final int MOST_PODS = 1_000;
  private static final int MOST_ITEMS = 32;
  private static final int MOST_DEVICES = 1_000_000;
  private static final long MOST_UNITS = 1L << 45;
  private static final Duration GRACE = Duration.ofSeconds(30);
  private static final Pattern AMOUNT =
      Pattern.compile(
          "([-./\\w]{1,317}) *= *([0-9]{1,18}(?:\\.[0-9]{1,9})?(?:[KMGTPE]i|[mkMGTPE])?)");

  /** Whose pods they are. */
  record Sender(String namespace, String serviceAccount) {}

  /** Reads the parameters of a query, and refuses a bad one with 400. */
  static Request parse(
      String queue,
      @Nullable String requests,
      @Nullable String pods,
      @Nullable String partition,
      @Nullable String tolerations) {
    long count = Parameters.number("pods", pods, 1);
    if (count < 1 || count > MOST_PODS) {
      throw new ApiError(400, "pods must be from 1 to %d, not %d".formatted(MOST_PODS, count));
    }
    return new Request(
        queue, amounts(requests), (int) count, partition, items("tolerations", tolerations));
  }

  private static List<String> items(String parameter, @Nullable String list) {
    List<String> items =
        Stream.of(requireNonNullElse(list, "").split(",", -1))
            .map(String::strip)
            .filter(item -> !item.isEmpty())
            .toList();
    if (items.size() > MOST_ITEMS) {
      throw new ApiError(400, "%s takes at most %d items".formatted(parameter, MOST_ITEMS));
    }
    return items;
  }

  private static Resources amounts(@Nullable String requests) {
    Map<String, Long> amounts = new TreeMap<>();
    for (String item : items("requests", requests)) {
      Matcher parts = AMOUNT.matcher(item);
      if (!parts.matches()) {
        throw new ApiError(
            400, "requests has \"%s\". Write it as nvidia.com/gpu=2,cpu=500m".formatted(item));
      }
      String resource = parts.group(1);
      BigDecimal value = Quantities.value(new Quantity(parts.group(2)));
      if (Resources.isExtended(resource) && value.stripTrailingZeros().scale() > 0) {
        throw new ApiError(400, "A pod can request only whole numbers of " + resource);
      }
      if (amounts.put(resource, Quantities.inUnits(resource, value, MOST_UNITS)) != null) {
        throw new ApiError(400, "requests names " + resource + " twice");
      }
    }
    Resources each = Resources.of(amounts);
    if (each.isEmpty()) {
      throw new ApiError(400, "requests must say what each pod asks for, such as nvidia.com/gpu=2");
    }
    return each;
  }

  /**
   * The priority and {@code mayEvict} are those of its PriorityClass.
   *
   * @param claimed the DeviceClass, for each resource that it asks for with a claim
   */
  Proposal asProposal(Sender sender, int priority, boolean mayEvict, Map<String, String> claimed) {
    Resources plain = each;
    List<DeviceFact> templates = new ArrayList<>();
    List<Constraints.DeviceClaim> claims = new ArrayList<>();
    for (Map.Entry<String, String> devices : claimed.entrySet()) {
      long count = each.get(devices.getKey());
      String template = NAME + " " + devices.getValue();
      plain = plain.minus(Resources.of(devices.getKey(), count));
      templates.add(
          new DeviceFact.Template(
              sender.namespace(),
              template,
              ClaimSpec.of(devices.getValue(), (int) Math.min(count, MOST_DEVICES))));
      claims.add(new Constraints.DeviceClaim(devices.getValue(), template, true));
    }
    PodSpec spec =
        new PodSpec(
                plain,
                priority,
                mayEvict,
                GRACE,
                List.of(),
                constraints().claiming(List.copyOf(claims)))
            .withServiceAccount(sender.serviceAccount());
    List<PodInfo> members =
        IntStream.range(0, pods).mapToObj(index -> pod(sender.namespace(), index, spec)).toList();
    Submission job =
        new Submission(
            new Submission.Id(Submission.JOB, sender.namespace(), NAME),
            members,
            false,
            Submission.ENDLESS);
    return new Proposal(List.of(job), List.of(), null, List.of()).withDevices(templates);
  }

  private PodInfo pod(String namespace, int index, PodSpec spec) {
    String name = pods == 1 ? NAME : NAME + "-" + index;
    return new PodInfo(
            new PodRef(namespace, name, name),
            true,
            Instant.EPOCH,
            Map.of(Keys.QUEUE, queue),
            pods == 1 ? Map.of() : Map.of(Keys.MIN_PODS, Integer.toString(pods)),
            new Owner(Submission.JOB, NAME, NAME, true),
            spec,
            PodStatus.NEW)
        .withLabel(Keys.PARTITION, partition);
  }

  /** Clusters that taint a device's nodes with its name give that toleration at admission. */
  private Constraints constraints() {
    List<Toleration> tolerated =
        Stream.concat(each.names().stream().filter(Resources::isExtended), tolerations.stream())
            .map(key -> new Toleration(key, null, null))
            .toList();
    return new Constraints(
        List.of(), tolerated, List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), 0);
  }
}
