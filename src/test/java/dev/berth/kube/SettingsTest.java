package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.smallrye.config.ConfigValidationException;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private final Map<String, String> given =
      new HashMap<>(
          Map.of(
              "berth.leadership",
              " Elect\n",
              "berth.scheduler-names",
              "berth",
              "berth.identity",
              "pod-a",
              "berth.advertise-address",
              "::1",
              "berth.extender.tls.dir",
              "tls"));

  private Settings settings() {
    return new SmallRyeConfigBuilder()
        .withSources(new PropertiesConfigSource(given, "given", 100))
        .withInterceptors(new BlankSettings())
        .withMapping(Settings.class)
        .build()
        .getConfigMapping(Settings.class);
  }

  private String complaint() {
    Throwable failure = catchThrowable(() -> Replica.leadership(settings()));
    return failure instanceof ConfigValidationException invalid
        ? SettingValues.complaint(invalid)
        : failure.getMessage();
  }

  @Test
  void aBlankSettingHasItsDefault() {
    given.putAll(
        Map.of("berth.api.tls.port", " ", "berth.webhook.gate", "", "berth.api.tls.dir", " "));

    assertThat(settings().api().port()).isEqualTo(8444);
    assertThat(settings().webhook().gate()).isTrue();
    assertThat(settings().api().directory()).isEmpty();
  }

  @Test
  void anIpv6AddressIsAdvertisedWithTheTlsPort() {
    assertThat(Replica.leadership(settings()).advertised()).hasToString("https://[::1]:8443");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "berth.leadership | yes | BERTH_LEADERSHIP must be none, follow or elect, not \"yes\"",
        "berth.webhook.gate | ture | BERTH_WEBHOOK_GATE must be true or false",
        "berth.installation | My.Berth | BERTH_INSTALLATION must be at most 63 lower-case letters",
        "berth.lease.duration | soon | BERTH_LEASE_DURATION must be whole seconds",
        "berth.lease.duration | 1s | BERTH_LEASE_DURATION must be whole seconds",
        "berth.lease.duration | 4500ms | BERTH_LEASE_DURATION must be whole seconds",
        "berth.extender.tls.port | 70000 | BERTH_EXTENDER_TLS_PORT must be from 1 to 65535",
        "berth.advertise-address | 127.0.0.1:8443 | BERTH_ADVERTISE_ADDRESS must be an IP address",
        "berth.advertise-address | localhost/x | BERTH_ADVERTISE_ADDRESS must be an IP address",
        "berth.advertise-address | '' | elect needs BERTH_ADVERTISE_ADDRESS",
        "berth.extender.tls.dir | '' | and BERTH_EXTENDER_TLS_DIR"
      })
  void aBadSettingIsNamed(String property, String value, String message) {
    given.put(property, value);

    assertThat(complaint()).contains(message);
  }
}
