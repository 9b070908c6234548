package dev.berth.kube.proposal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.whatif.Submission;
import dev.berth.kube.devices.CelSelector;
import dev.berth.kube.manifest.Decoder;
import dev.berth.kube.manifest.InvalidManifest;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.translate.DeviceClaims;
import dev.berth.kube.translate.DeviceSlices;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import java.util.List;
import java.util.stream.IntStream;

/** Reads the DRA objects of a proposal, and refuses those that the API server would. */
final class DeviceManifests {
  /** Some five seconds of compiling. */
  private static final long MOST_STEPS = 50_000_000;

  private static final int MOST_REQUESTS = 32;
  private static final int MOST_ALTERNATIVES = 8;
  private static final int MOST_SELECTORS = 32;
  private static final int MOST_CONSTRAINTS = 32;

  private long steps;

  DeviceFact deviceClass(Manifest manifest, Submission.Id id) {
    DeviceClass object = decode(manifest, id, DeviceClass.class);
    checkSelectors(manifest, "/spec");
    return DeviceSlices.deviceClass(object);
  }

  DeviceFact claim(Manifest manifest, Submission.Id id) {
    ResourceClaim object = decode(manifest, id, ResourceClaim.class);
    checkDevices(manifest, "/spec/devices");
    return DeviceClaims.claim(object);
  }

  DeviceFact template(Manifest manifest, Submission.Id id) {
    ResourceClaimTemplate object = decode(manifest, id, ResourceClaimTemplate.class);
    checkDevices(manifest, "/spec/spec/devices");
    return DeviceClaims.template(object);
  }

  /** {@code spec} points to a pod's. */
  static void checkClaimsOfPod(Manifest manifest, String spec) {
    for (String claim : items(manifest, spec + "/resourceClaims", Integer.MAX_VALUE)) {
      require(manifest, claim + "/name");
      requireOneOf(manifest, claim, "resourceClaimName", "resourceClaimTemplateName");
    }
  }

  private static <T extends HasMetadata> T decode(
      Manifest manifest, Submission.Id id, Class<T> type) {
    T object = Decoder.decode(manifest, "", type);
    object.getMetadata().setName(id.name());
    object.getMetadata().setNamespace(id.namespace());
    return object;
  }

  private void checkDevices(Manifest manifest, String devices) {
    for (String request : items(manifest, devices + "/requests", MOST_REQUESTS)) {
      require(manifest, request + "/name");
      requireOneOf(manifest, request, "exactly", "firstAvailable");
      if (isGiven(manifest, request + "/exactly")) {
        checkRequest(manifest, request + "/exactly");
      }
      for (String alternative : items(manifest, request + "/firstAvailable", MOST_ALTERNATIVES)) {
        require(manifest, alternative + "/name");
        checkRequest(manifest, alternative);
      }
    }
    for (String constraint : items(manifest, devices + "/constraints", MOST_CONSTRAINTS)) {
      requireOneOf(manifest, constraint, "matchAttribute", "distinctAttribute");
    }
  }

  private void checkRequest(Manifest manifest, String request) {
    require(manifest, request + "/deviceClassName");
    String mode = manifest.object().at(request + "/allocationMode").asText("");
    long count = manifest.object().at(request + "/count").asLong(0);
    if (!List.of("", "ExactCount", "All").contains(mode)) {
      throw refusal(manifest, request + "/allocationMode", "must be ExactCount or All");
    }
    if (count < 0) {
      throw refusal(manifest, request + "/count", "must be above zero");
    }
    if (count > 0 && mode.equals("All")) {
      throw refusal(manifest, request + "/count", "must be left out where allocationMode is All");
    }
    checkSelectors(manifest, request);
  }

  private void checkSelectors(Manifest manifest, String owner) {
    for (String item : items(manifest, owner + "/selectors", MOST_SELECTORS)) {
      String field = item + "/cel/expression";
      require(manifest, field);
      CelSelector selector = CelSelector.of(manifest.object().at(field).asText());
      steps += selector.compile();
      String doubt = selector.doubt();
      if (doubt != null) {
        throw refusal(manifest, field, "is no selector that Berth can evaluate: " + doubt);
      }
      if (steps > MOST_STEPS) {
        throw manifest.invalid(field, "these are more selectors than what-if has time to compile");
      }
    }
  }

  /** The pointers of a list's items. */
  private static List<String> items(Manifest manifest, String list, int most) {
    int size = manifest.object().at(list).size();
    if (size > most) {
      throw refusal(manifest, list, "has over %d items".formatted(most));
    }
    return IntStream.range(0, size).mapToObj(index -> list + "/" + index).toList();
  }

  private static boolean isGiven(Manifest manifest, String field) {
    JsonNode value = manifest.object().at(field);
    return value.isObject() || !value.isEmpty() || !value.asText("").isEmpty();
  }

  private static void require(Manifest manifest, String field) {
    if (!isGiven(manifest, field)) {
      throw refusal(manifest, field, "is missing");
    }
  }

  private static void requireOneOf(Manifest manifest, String owner, String first, String second) {
    if (isGiven(manifest, owner + "/" + first) == isGiven(manifest, owner + "/" + second)) {
      throw refusal(manifest, owner, "needs either %s or %s".formatted(first, second));
    }
  }

  private static InvalidManifest refusal(Manifest manifest, String field, String problem) {
    return manifest.invalid(field, Manifest.fieldName(field) + " " + problem);
  }
}
