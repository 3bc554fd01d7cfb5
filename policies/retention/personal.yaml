# Which columns look personal. A name is compared in snake_case and lower case: "billingEmail" as billing_email.

# A column of one of these types looks personal whatever its name.
types: [inet, macaddr, macaddr8]

# A column of one of these types never does: email_verified, phone_changed_at.
other_types: [bool, timestamptz, interval, time, timetz]
other_types_of: {date of birth: [bool]}

# By kind of data, a pattern for whole words anywhere in the name.
words:
  email address: e_?mails?|email_?address(es)?|mail_address
  phone number: (tele|cell|mobile)?phone(_?number)?s?|msisdn|mobile_(number|no)|fax
  name: (first|last|middle|full|given|family|maiden|legal|real|nick|sur|user|display|customer|contact|holder|cardholder|recipient)_?name
  postal address: (home|postal|street|billing|shipping|mailing|delivery)_?address|address_?line_?\d|street|post(al)?_?code|zip_?code
  network address: ip_?addr(ess)?(es)?|ipv[46]|(client|remote|source|user|login|last|sign_in)_ip|forwarded_for|remote_addr|mac_address|user_?agent
  date of birth: birth_?(date|day)|date_of_birth|dob|born_on
  government id: ssn|social_security|passport|national_id|tax_(id|number)|drivers?_licen[cs]e|my_number|nino
  payment detail: iban|card_?(number|no)|credit_?card|cvv|cvc|bank_account|account_number|routing_number
  location: latitude|longitude|geolocation
  special category: gender|ethnicity|religion|nationality|diagnosis|biometrics?

# The same for a name in full, where a word alone would say too little.
names:
  network address: (\w+_)?ips?
  postal address: address\d?|zip|住所|郵便番号
  phone number: tel|mobile|電話番号
  email address: mail|メール(アドレス)?
  name: 氏名
  date of birth: 生年月日

# A name that ends in one of these words is about the datum, or points to it.
other_endings: at|count|type|kind|status|enabled|verified|confirmed|format|template|provider|subject|sent|(email|phone|address|gender)_id
