package database

import (
	"strings"
	"testing"
)

func TestAFaultEndsATransactionAndTakesAllOfItBack(t *testing.T) {
	db, err := openEmpty()
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var rows int
	err = Transact(db, func(tx *Tx) {
		tx.Exec(`INSERT INTO distilled VALUES ('before')`)
		if tx.Get([]any{&rows}, `SELECT 1 WHERE 0`) || tx.Failed() {
			t.Error("a query with no row found one, or failed")
		}
		tx.Exec(`INSERT OR ROLLBACK INTO distilled VALUES ('before')`)
		// SQLite has ended the transaction, so this would be committed by itself.
		tx.Exec(`INSERT INTO distilled VALUES ('after')`)
	})
	if err == nil || !strings.Contains(err.Error(), "UNIQUE") {
		t.Errorf("got %v, want the first fault", err)
	}
	if err := db.QueryRow(`SELECT count(*) FROM distilled`).Scan(&rows); err != nil || rows != 0 {
		t.Errorf("%d rows are left, with the error %v", rows, err)
	}
}
