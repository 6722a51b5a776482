package gresdeck.model.gpu;

/** What tells a card from the others. The UUID is the key: two GB200 share one serial number. */
public record CardIdentity(String uuid, String serial, String model, String bus) {
    public static CardIdentity of(Card card) {
        return new CardIdentity(card.uuid(), card.vitals().serial(), card.name(), card.bus());
    }
}
