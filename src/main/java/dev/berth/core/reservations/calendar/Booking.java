package dev.berth.core.reservations.calendar;

import dev.berth.core.model.Resources;

/** What is booked, and when. */
public record Booking(Resources resources, Schedule schedule) {}
