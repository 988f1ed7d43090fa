# Exit runs ensure clauses and sets the status.
begin; exit 2; rescue SystemExit => e; p e.status; end
begin; exit 3; rescue; p :no; ensure; p :ensure; end
