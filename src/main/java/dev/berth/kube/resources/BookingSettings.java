package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import org.jspecify.annotations.Nullable;

/** How much of a Queue's guarantee Reservations may book. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record BookingSettings(
    @JsonPropertyDescription(
            "How much of the guarantee may be booked at any instant, such as 50%. Default: 100%.")
        @Pattern(DriverSettings.SHARE)
        @Nullable String maxShare,
    @JsonPropertyDescription(
            "How much of the guarantee may be booked on average over any 24 hours, such as 25%. Default: 100%.")
        @Pattern(DriverSettings.SHARE)
        @Nullable String maxDailyAverage) {}
