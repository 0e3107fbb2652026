textfsm_path: salt://textfsm/
